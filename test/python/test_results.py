"""Each call against the truth, and against the command's JSON."""

import json
import pickle

import numpy as np
import pcl_copydetect as cd
import pytest
from fields import assert_carries
from scenes import CAMERA, INTRINSICS, MM_PER_STEP, PLACES, moved, save_obj, similarity

CAMERA_OPTIONS = ["--intrinsics", ",".join(map(str, INTRINSICS)), "--depth-scale", str(MM_PER_STEP)]


def test_compare_agrees_with_the_command(tool, models, upload):
    match = cd.compare(models / "knot-1.stl", upload)
    (line,) = tool("compare", models / "knot-1.stl", upload)
    assert_carries(match, line)
    assert (match.verdict, match.relation, match.mirrored, match.flagged) == ("partial", "piece", True, True)
    assert match.regions[0].transform.shape == (4, 4)
    assert json.loads(json.dumps(pickle.loads(pickle.dumps(match)).to_dict())) == line
    assert match.summary in repr(match)


def test_the_transform_takes_the_query_to_the_model(stone):
    disguise = similarity(130, (5, -2, 1), scale=3)
    match = cd.compare(stone, (moved(stone.points, disguise), stone.triangles))
    assert match.verdict == "copy" and match.scale == pytest.approx(3, rel=1e-4)
    np.testing.assert_allclose(match.transform @ disguise, np.eye(4), atol=1e-3)


def test_unrelated_shapes_are_not_flagged(stone, models):
    match = cd.compare(stone, models / "stone-2.ply")
    assert (match.verdict, match.relation, match.regions, match.flagged) == ("different", None, [], False)


def test_search_and_list_agree_with_the_commands(tool, models, upload, tmp_path):
    with cd.Catalogue(tmp_path / "models.db") as catalogue:
        for name in ("knot-1", "knot-2"):
            catalogue.add(name, models / f"{name}.stl")
        hits = catalogue.search(upload)
        assert [hit.model for hit in hits] == ["knot-1"] and list(pickle.loads(pickle.dumps(hits)))[0].flagged
        assert_carries(hits, *tool("search", catalogue.path, upload), but=["cut_off"])
        for entry, line in zip(catalogue.list(), tool("list", catalogue.path), strict=True):
            assert_carries(entry, line)
        assert catalogue.remove("knot-1") and not catalogue.remove("knot-1")
        assert catalogue.search(upload) == []
        assert (len(catalogue), "knot-2" in catalogue, "knot-1" in catalogue) == (1, True, False)


def test_tags_and_stock_reach_the_catalogue(stone):
    catalogue = cd.Catalogue()
    for owner in ("ann", "bob", "cy"):
        catalogue.add(f"{owner}'s", stone, tags={"owner": owner})
    assert [hit.tags for hit in catalogue.search(stone, except_={"owner": ["ann", "cy"]})] == [{"owner": "bob"}]
    assert {hit.model for hit in catalogue.search(stone, except_={"owner": "ann"})} == {"bob's", "cy's"}
    catalogue.add("common", stone, stock=True)
    assert [entry.model for entry in catalogue.list() if entry.stock] == ["common"]


def test_merge_adds_the_other_catalogue(stone):
    first, second = cd.Catalogue(), cd.Catalogue()
    second.add("stone", stone)
    first.merge(second)
    assert first.find("stone").triangles == len(stone.triangles)


def test_a_mistyped_catalogue_does_not_pass_an_upload_in_silence(stone, tmp_path):
    with pytest.raises(cd.Error, match="no such catalogue"):
        cd.Catalogue(tmp_path / "typo.db", create=False)
    with pytest.warns(UserWarning, match="holds no models"):
        assert cd.Catalogue(tmp_path / "typo.db").search(stone) == []


def test_shards_are_not_hidden_by_a_new_file(tmp_path):
    cd.Catalogue(tmp_path / "big.db.shard-0-of-2")
    with pytest.raises(cd.Error, match="shards"):
        cd.Catalogue(tmp_path / "big.db")
    assert not (tmp_path / "big.db").exists()


def test_identify_poses_one_object(tool, cell):
    found = cd.Catalogue(cell / "parts.db").identify(cell / "alone.png", scale=1000, top=2, **CAMERA)
    assert (len(found), found[0].model, found[0].verified) == (2, "stone-2", True)
    np.testing.assert_allclose(found[0].pose, PLACES["stone-2"], atol=5e-3)
    options = ["--scale", "1000", "--top", "2", *CAMERA_OPTIONS]
    assert_carries(found, *tool("identify", cell / "parts.db", cell / "alone.png", *options))


def test_identify_finds_the_objects_of_a_frame(tool, cell):
    frame = cd.read(cell / "frame.png", **CAMERA)
    objects = cd.Catalogue(cell / "parts.db").identify(frame, scene=True, scale=1000)
    assert {found[0].model for found in objects} == set(PLACES)
    lines = tool("identify", cell / "parts.db", cell / "frame.png", "--scene", "--scale", "1000", *CAMERA_OPTIONS)
    for found, line in zip(objects, lines, strict=True):
        assert_carries(found, line)
        pose = PLACES[found[0].model]
        np.testing.assert_allclose(found[0].pose, pose, atol=5e-3)
        assert np.mean(np.linalg.norm(frame.points[found.indices] - pose[:3, 3], axis=1) < 0.061) > 0.9


def test_identify_follows_changes(cell):
    catalogue, scan = cd.Catalogue(), cd.read(cell / "alone.png", **CAMERA).points
    catalogue.add("wrong", cell / "parts/stone-1.obj")
    assert not catalogue.identify(scan)[0].verified
    catalogue.add("right", cell / "parts/stone-2.obj")
    assert [candidate.model for candidate in catalogue.identify(scan) if candidate.verified] == ["right"]


def test_inspect_finds_a_bump(tool, cell, tmp_path):
    model = cd.read(cell / "parts/stone-2.obj")
    top = model.points[0]
    lift = 2 * np.exp(-((np.linalg.norm(model.points - top, axis=1) / 10) ** 2))
    bumped = model.points * (1 + lift / np.linalg.norm(model.points, axis=1))[:, None]
    save_obj(tmp_path / "scan.obj", moved(bumped / 1000, PLACES["stone-2"]), model.triangles)
    inspection = cd.inspect(model, tmp_path / "scan.obj", tolerance=0.5, scale=1000)
    (defect,) = inspection.defects
    assert not inspection.passed and 1.2 < defect.deviation < 2.1 and np.linalg.norm(defect.centre - top) < 4
    assert inspection.deviations.shape == (len(bumped),) and 1.2 < np.nanmax(inspection.deviations) < 2.1
    options = ["--tolerance", "0.5", "--scale", "1000"]
    assert_carries(inspection, *tool("inspect", model.file, tmp_path / "scan.obj", *options))


def test_inspect_passes_a_true_depth_image(cell):
    assert cd.inspect(cell / "parts/stone-2.obj", cell / "alone.png", tolerance=0.5, scale=1000, **CAMERA).passed


@pytest.mark.parametrize("model", ["rigid", "affine", "nonrigid"])
def test_cpd_agrees_with_the_command(model, tool, stone, tmp_path):
    source = stone.points[:: len(stone.points) // 400]
    target = moved(source, similarity(15, (1, 2, 3), scale=2))
    files = [tmp_path / name for name in ("source.xyz", "target.xyz", "moved.xyz")]
    np.savetxt(files[0], source)
    np.savetxt(files[1], target)
    registration = pickle.loads(pickle.dumps(cd.cpd(source, target, model=model)))
    assert_carries(registration, *tool(*files, "--model", model, program="pcl_cpd"), but=["seconds"])
    np.testing.assert_allclose(registration.apply(source), target, atol=0.01 * np.ptp(target))
    np.testing.assert_allclose(registration.apply(source), np.loadtxt(files[2]), atol=1e-5 * np.ptp(target))


def test_cpd_takes_a_guess_and_a_scale(stone):
    source = stone.points[:: len(stone.points) // 400]
    truth = similarity(170, (1, 2, 3), scale=2)
    target = moved(source, truth)
    np.testing.assert_allclose(cd.cpd(source, target, guess=similarity(160, (1, 2, 3), 2)).transform, truth, atol=1e-3)
    assert cd.cpd(source, 2 * source, scale=1.9).scale == pytest.approx(1.9)
    assert cd.cpd(source, 2 * source, scale=(1, 3)).scale == pytest.approx(2, rel=1e-4)


@pytest.mark.parametrize(
    "options",
    [{"model": "soft"}, {"scale": 0}, {"scale": (2, 1)}, {"outliers": 1}, {"iterations": -1}, {"guess": np.eye(3)}]
    + [{"guess": similarity(10, (1, 2, 3)).T}, {"model": "affine", "scale": 1}],
)
def test_cpd_refuses_bad_options(options, stone):
    with pytest.raises(cd.Error):
        cd.cpd(stone, stone, **options)
