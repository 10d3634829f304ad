"""Runs the examples of docs/python.md, each section's in one namespace."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from scenes import PLACES

SECTIONS = (Path(__file__).parents[2] / "docs/python.md").read_text().split("\n## ")
EXAMPLES = {section.split("\n")[0]: re.findall(r"```python\n(.*?)```", section, re.DOTALL) for section in SECTIONS}
TESTED = ("Screening an upload", "Leaks between a training and a test set", "Identifying a depth frame")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(heading):
    names = {}
    exec("\n".join(EXAMPLES[heading]), names)
    return names


def fill(folder, *files):
    Path(folder).mkdir()
    for file in files:
        shutil.copy(file, folder)


def test_no_example_is_left_out():
    assert tuple(heading for heading, blocks in EXAMPLES.items() if blocks) == TESTED


def test_screening(models, upload):
    fill("originals", models / "knot-1.stl", models / "knot-2.stl")
    shutil.make_archive("upload", "zip", upload.parent, upload.name)
    assert [(hit.model, hit.verdict) for hit in run(TESTED[0])["hits"]] == [("originals/knot-1.stl", "partial")]
    assert "Upload 4711" in Path("evidence.html").read_text()


def test_leaks(tool, models):
    fill("train", models / "stone-1.ply", models / "stone-2.ply")
    fill("test", models / "stone-3.ply")
    tool("attack", "train/stone-2.ply", "test/leak.obj", "--attack", "simplify-50", "--attack", "similarity")
    assert run(TESTED[1])["leaked"] == {"test/leak.obj"}


def test_depth_frame(cell):
    shutil.copy(cell / "parts.db", ".")
    shutil.copy(cell / "frame.png", ".")
    names = run(TESTED[2])
    assert {found[0].model for found in names["objects"] if found[0].verified} == set(PLACES)
    centre = PLACES[names["largest"][0].model][:3, 3]
    assert np.median(np.linalg.norm(names["points"][names["mask"]] - centre, axis=1)) < 0.06
