import shutil

import pcl_copydetect as cd
import pytest
from fields import assert_carries
from scenes import moved, save_obj, similarity


@pytest.fixture
def library(models, stone, tmp_path):
    for name, model in (("a.ply", "stone-1.ply"), ("b.ply", "stone-1.ply"), ("other.ply", "stone-2.ply")):
        shutil.copy(models / model, tmp_path / name)
    save_obj(tmp_path / "large.obj", 2 * stone.points, stone.triangles)
    return tmp_path


def test_dedup_agrees_with_the_command(tool, library):
    (group,) = cd.dedup(library)
    assert sorted(group.files) == [str(library / name) for name in ("a.ply", "b.ply", "large.obj")]
    assert_carries(group, *tool("dedup", library))
    assert [len(group.files) for group in cd.dedup(library.iterdir(), level="bytes")] == [2]


def test_shapes_in_memory_go_by_key_or_by_place(stone, models):
    other = cd.read(models / "stone-2.ply")
    turned = (moved(stone.points, similarity(70, (1, 2, 3))), stone.triangles)
    (group,) = cd.dedup({"first": stone, "other": other, 7: turned})
    assert (sorted(group.files), group.level) == (["7", "first"], "geometry")
    (group,) = cd.dedup([other, turned], against=[stone])
    assert {member.file: member.against for member in group.members} == {"1": False, "against/0": True}
    (group,) = cd.dedup([turned], against=[models / "stone-1.ply"])
    assert sorted(group.files) == [str(models / "stone-1.ply"), "0"]


def test_bad_input_raises_or_is_reported(library, stone):
    (library / "broken.stl").write_text("no model")
    for shapes, message in ((library, "broken.stl"), ([stone, [[1, 2]], stone], "1: the points")):
        with pytest.raises(cd.Error, match=message):
            cd.dedup(shapes)
        errors = []
        assert len(cd.dedup(shapes, on_error=errors.append)) == 1
        assert len(errors) == 1 and message in str(errors[0])


def test_an_empty_second_set_is_not_taken_for_none(library):
    with pytest.raises(cd.Error, match="against holds no shapes"):
        cd.dedup(library, against=library.glob("*.typo"))


def test_a_file_in_both_sets_is_warned_of(library, tmp_path_factory):
    test = tmp_path_factory.mktemp("test")
    (test / "link.ply").symlink_to(library / "other.ply")
    with pytest.warns(UserWarning, match="in both sets"):
        cd.dedup(library, against=test)


def test_progress_can_cancel(library):
    with pytest.raises(ZeroDivisionError):
        cd.dedup(library, progress=lambda done, total: 1 / 0)
