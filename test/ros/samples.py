"""Makes a catalogue, and clouds whose true poses are known."""
import math
import statistics
import subprocess
from pathlib import Path

# Where `attack --attack scan` puts a model's centre, and the radius that it gives it, in metres.
SCAN_CENTRE, SCAN_RADIUS = (0, 0, 0.8), 0.125
COPY_TURN, COPY_SHIFT, COPY_SCALE = (0.2, -0.4, 0.4, 0.8), (1, -2, 3), 0.5


def cross(a, b):
    return [a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)]


def minus(a, b):
    return [p - q for p, q in zip(a, b)]


def moved(points, scale, turn=(0, 0, 0, 1), shift=(0, 0, 0)):
    """`turn` is a quaternion: x, y, z, w."""
    def move(point):
        once = cross(turn[:3], point)
        twice = cross(turn[:3], once)
        return [scale * (point[i] + 2 * (turn[3] * once[i] + twice[i])) + shift[i] for i in range(3)]

    return [move(point) for point in points]


def gap(points, targets):
    """The median distance from a point to the nearest target."""
    some = points[::len(points) // 200 + 1]
    return statistics.median(min(math.dist(point, target) for target in targets) for point in some)


def rows(file, kind=float, prefix=""):
    lines = Path(file).read_text().splitlines()
    return [list(map(kind, line[len(prefix):].split())) for line in lines if line.startswith(prefix)]


def as_scanned(source, target):
    """Saves a model in millimetres, at the size of its scan and with its origin at its centre."""
    points, faces = rows(source, float, "v "), rows(source, int, "f ")
    triangles = [[points[corner - 1] for corner in face] for face in faces]
    areas = [math.hypot(*cross(minus(b, a), minus(c, a))) for a, b, c in triangles]
    centre = [sum(area * (a[i] + b[i] + c[i]) for area, (a, b, c) in zip(areas, triangles)) / (3 * sum(areas))
              for i in range(3)]
    radius = max(math.dist(point, centre) for point in points)
    points = moved([minus(point, centre) for point in points], 1000 * SCAN_RADIUS / radius)
    Path(target).write_text("".join([f"v {x} {y} {z}\n" for x, y, z in points] +
                                    [f"f {a} {b} {c}\n" for a, b, c in faces]))
    return points


class Samples:
    """Fills the current folder. `scan` shows `stone`, and `copy` is a moved knot."""

    def __init__(self, build):
        def tool(*arguments):
            subprocess.run([build / "bin/pcl_copydetect", *arguments], check=True, stdout=subprocess.DEVNULL)

        subprocess.run([build / "tools/make_samples", "models"], check=True)
        tool("attack", "models/stone-3.ply", "stone.obj", "--attack", "reorder")
        Path("models/stone-3.ply").unlink()
        self.stone = as_scanned("stone.obj", "models/stone-3.obj")
        self.catalogue = Path("models.db").resolve()
        tool("index", self.catalogue, "models")
        tool("train", self.catalogue)
        tool("attack", "models/stone-3.obj", "scan.xyz", "--attack", "scan")
        tool("attack", "models/knot-2.stl", "knot.xyz", "--attack", "subdivide-midpoint")
        self.scan = rows("scan.xyz")
        self.copy = moved(rows("knot.xyz"), COPY_SCALE, COPY_TURN, COPY_SHIFT)
