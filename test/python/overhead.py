"""Usage: overhead.py BUILD_FOLDER. Times each call from Python and from C++, in turns, and gives the best of each."""

import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pcl_copydetect as cd
from scenes import CAMERA, PLACES, as_part, save_frame, save_obj

ROUNDS = 15
# Idle OpenMP threads spin for a while, and would take a core from the other process.
PAUSE = 0.03


def make_data(build):
    def attack(output, *attacks):
        options = [f"--attack={name}" for name in attacks]
        subprocess.check_output([build / "bin/pcl_copydetect", "attack", "part.obj", output, *options])

    subprocess.run([build / "tools/make_samples", "models"], check=True)
    parts = {file.stem: as_part(cd.read(file)) for file in Path("models").glob("stone-*")}
    with cd.Catalogue("parts.db") as catalogue:
        for name, part in parts.items():
            catalogue.add(name, part)
        catalogue.train()
    save_obj("part.obj", *parts["stone-2"])
    attack("copy.ply", "reorder", "noise-0.1")
    attack("large.ply", *["subdivide-midpoint"] * 3)
    for name, shown, table in (("scan", ["stone-2"], np.inf), ("frame", PLACES, 0.7)):
        save_frame("depth.png", [(parts[part], PLACES[part]) for part in shown], table)
        np.savetxt(f"{name}.xyz", cd.read("depth.png", **CAMERA).points)


def calls():
    # As NumPy would hold them, so that the faces have to be converted.
    meshes = map(cd.read, ("part.obj", "copy.ply", "large.ply"))
    part, copy, large = ((mesh.points, mesh.triangles.astype(np.int64)) for mesh in meshes)
    scan, frame, catalogue = cd.read("scan.xyz").points, cd.read("frame.xyz").points, cd.Catalogue("parts.db")
    print(f"The meshes have {len(part[1])} triangles, and the large one {len(large[1])}.")
    return {
        "read": lambda: cd.read("part.obj"),
        "read, large": lambda: cd.read("large.ply"),
        "compare": lambda: cd.compare(part, copy),
        "compare, large": lambda: cd.compare(part, large),
        "compare, files": lambda: cd.compare("part.obj", "copy.ply"),
        "add": lambda: cd.Catalogue().add("part", part),
        "search": lambda: catalogue.search(copy),
        "identify": lambda: catalogue.identify(scan, scale=1000),
        "identify, scene": lambda: catalogue.identify(frame, scene=True, scale=1000),
        "inspect": lambda: cd.inspect(part, scan, tolerance=0.5, scale=1000),
        "cpd": lambda: cd.cpd(part[0], copy[0]),
    }


def timed(call):
    began = np.array([time.perf_counter(), time.process_time()])
    call()
    return [time.perf_counter(), time.process_time()] - began


def main(build):
    make_data(build)
    timed_calls = calls()
    print(f"{'':16}{'C++ ms':>10}{'Python ms':>11}{'added':>8}{'added processor time':>22}")
    with subprocess.Popen(
        build / "test/overhead_peer", stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as peer:
        for name, call in timed_calls.items():
            rounds = []
            for _ in range(ROUNDS):
                time.sleep(PAUSE)
                print(name, file=peer.stdin, flush=True)
                theirs = np.array(peer.stdout.readline().split(), float)
                time.sleep(PAUSE)
                rounds.append([theirs, timed(call)])
            cpp, python = np.min(rounds, axis=0)
            wall, processor = python / cpp - 1
            print(f"{name:16}{1000 * cpp[0]:10.2f}{1000 * python[0]:11.2f}{wall:+8.1%}{processor:+22.1%}")


if __name__ == "__main__":
    build_folder = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        main(build_folder)
