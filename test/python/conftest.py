"""The build's folder comes in PCL_COPYDETECT_BUILD, and its python/ is on PYTHONPATH. CTest sets both."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pcl_copydetect as cd
import pytest
from scenes import PLACES, as_part, save_frame, save_obj


@pytest.fixture(scope="session")
def build():
    return Path(os.environ["PCL_COPYDETECT_BUILD"]).resolve()


@pytest.fixture(scope="session")
def tool(build):
    """Runs a command, and gives its lines of JSON."""

    def run(*arguments, program="pcl_copydetect"):
        done = subprocess.run([build / "bin" / program, *arguments, "--json"], capture_output=True, check=False)
        assert done.returncode in (0, 3), done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run


@pytest.fixture(scope="session")
def models(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    subprocess.run([build / "tools/make_samples", folder], check=True)
    return folder


@pytest.fixture(scope="session")
def stone(models):
    return cd.read(models / "stone-1.ply")


@pytest.fixture(scope="session")
def upload(tool, models, tmp_path_factory):
    """A cut, mirrored and moved copy of knot-1."""
    file = tmp_path_factory.mktemp("uploads") / "upload.obj"
    tool("attack", models / "knot-1.stl", file, "--attack", "crop-30", "--attack", "mirror", "--attack", "similarity")
    return file


@pytest.fixture(scope="session")
def cell(models, tmp_path_factory):
    """Three parts in millimetres, their catalogue, and depth images of two on a table and of one alone."""
    folder = tmp_path_factory.mktemp("cell")
    (folder / "parts").mkdir()
    catalogue = cd.Catalogue(folder / "parts.db")
    parts = {name: as_part(cd.read(models / f"{name}.ply")) for name in ("stone-1", "stone-2", "stone-3")}
    for name, part in parts.items():
        save_obj(folder / "parts" / f"{name}.obj", *part)
        catalogue.add(name, part)
    catalogue.train()
    save_frame(folder / "frame.png", [(parts[name], pose) for name, pose in PLACES.items()], table=0.7)
    save_frame(folder / "alone.png", [(parts["stone-2"], PLACES["stone-2"])], table=np.inf)
    return folder
