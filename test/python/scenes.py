"""Shapes, poses and depth images whose truth is known without the library."""

import numpy as np
from PIL import Image

WIDTH, HEIGHT = 320, 240
INTRINSICS = (540, 540, 159.5, 119.5)
MM_PER_STEP = 0.1
CAMERA = {"intrinsics": INTRINSICS, "depth_scale": MM_PER_STEP}


def similarity(degrees, shift, scale=1):
    """A turn about (1, 2, 2)."""
    cross = np.cross(np.eye(3), np.array([1, 2, 2]) / 3)
    angle = np.radians(degrees)
    transform = np.eye(4)
    transform[:3, :3] = scale * (np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross)
    transform[:3, 3] = shift
    return transform


PLACES = {"stone-2": similarity(40, (-0.07, 0.01, 0.63)), "stone-3": similarity(-110, (0.08, -0.02, 0.64))}


def moved(points, transform):
    return points @ transform[:3, :3].T + transform[:3, 3]


def as_part(mesh):
    """Centred, with a radius of 60."""
    points = mesh.points - mesh.points.mean(axis=0)
    return 60 * points / np.linalg.norm(points, axis=1).max(), mesh.triangles


def save_obj(file, points, faces):
    with open(file, "w") as text:
        np.savetxt(text, points, "v %.17g %.17g %.17g")
        np.savetxt(text, faces + 1, "f %d %d %d")


def save_frame(file, posed_parts, table):
    """Draws parts in millimetres, at poses in metres, before a plane at that depth."""
    fx, fy, cx, cy = INTRINSICS
    nearness = np.full((HEIGHT, WIDTH), 1 / table)
    for (points, faces), pose in posed_parts:
        x, y, z = moved(points / 1000, pose).T
        corners = np.stack([fx * x / z + cx, fy * y / z + cy, np.ones_like(z)], axis=1)[faces]
        to_weights = np.linalg.pinv(corners)
        first = np.ceil(corners[..., :2].min(axis=1)).astype(int)
        for offset in np.ndindex(*np.ceil(np.ptp(corners[..., :2], axis=1).max(axis=0)).astype(int) + 1):
            pixels = np.column_stack([first + offset, np.ones(len(faces), int)])
            weights = np.einsum("fi,fij->fj", pixels, to_weights)
            inside = (weights >= 0).all(axis=1)
            np.maximum.at(nearness, (pixels[inside, 1], pixels[inside, 0]), (weights / z[faces]).sum(axis=1)[inside])
    steps = np.divide(1000 / MM_PER_STEP, nearness, out=np.zeros_like(nearness), where=nearness > 0)
    Image.fromarray(steps.round().astype(np.uint16)).save(file)
