import pcl_copydetect as cd
import pytest
from scenes import CAMERA


def test_a_report_holds_each_finding_and_no_folder(stone, models, tmp_path):
    catalogue, report = cd.Catalogue(), cd.Report("Weekly check", note="<b>case 17</b>")
    catalogue.add("shop/4711", stone)
    catalogue.add(models / "stone-2.ply", models / "stone-2.ply")
    for name in ("stone-1.ply", "stone-2.ply", "stone-3.ply"):
        catalogue.search(models / name, report=report)
    report.write(tmp_path / "week.html")
    page = (tmp_path / "week.html").read_text()
    for words in ("Weekly check", "&lt;b&gt;case 17", "shop/4711", "stone-2.ply", "stone-3.ply", stone.sha256):
        assert words in page
    assert str(models) not in page and "<script" not in page


def test_meshes_are_embedded_on_request(stone):
    report = cd.Report(embed_meshes=True)
    cd.compare(stone, (2 * stone.points, stone.triangles), report=report)
    assert "<script" in report.html() and "<script" not in report._repr_html_()


def test_scans_are_reported(cell):
    found, inspected = cd.Report(), cd.Report()
    cd.Catalogue(cell / "parts.db").identify(cell / "frame.png", scene=True, scale=1000, top=1, report=found, **CAMERA)
    assert "Object 2 in frame.png" in found.html()
    cd.inspect(cell / "parts/stone-2.obj", cell / "alone.png", tolerance=0.5, scale=1000, report=inspected, **CAMERA)
    assert "stone-2.obj" in inspected.html()
    cd.compare(cell / "parts/stone-2.obj", cell / "parts/stone-2.obj", report=inspected)
    with pytest.raises(cd.Error, match="of its own"):
        inspected.html()


def test_a_report_replaces_no_model_and_is_never_empty(tmp_path):
    with pytest.raises(cd.Error, match="ends in .html"):
        cd.Report().write(tmp_path / "model.stl")
    with pytest.raises(cd.Error, match="no findings"):
        cd.Report().write(tmp_path / "page.html")
    assert not list(tmp_path.iterdir())
