import inspect
import os
import subprocess
import sys

import pcl_copydetect as cd
from formats import write_3mf, write_gltf, write_zip

READ_ALL = """
import sys, pcl_copydetect
print(*(len(pcl_copydetect.read(file).triangles) for file in sys.argv[1:]))
print(*{line.split(maxsplit=5)[-1] for line in open("/proc/self/maps") if "pcl_copydetect" in line}, sep="", end="")
"""


def test_the_wheels_content_works_wherever_it_is_put(build, stone, models, tmp_path):
    install = [os.environ.get("CMAKE_COMMAND", "cmake"), "--install", build, "--component", "python"]
    subprocess.run([*install, "--prefix", tmp_path / "staged"], check=True)
    site = (tmp_path / "staged").rename(tmp_path / "site")
    files = [
        write_3mf(tmp_path / "stone.3mf", stone),
        write_gltf(tmp_path / "stone.gltf", stone),
        write_zip(tmp_path / "stone.zip", models / "stone-1.ply"),
    ]
    # From inside it, since that is where Python looks first.
    output = subprocess.check_output([sys.executable, "-c", READ_ALL, *files], cwd=site, text=True)
    counts, *libraries = output.splitlines()
    assert counts.split() == [str(len(stone.triangles))] * 3
    assert libraries and all(library.startswith(f"{site}/pcl_copydetect/") for library in libraries)
    assert [path.name for path in site.iterdir()] == ["pcl_copydetect"]
    assert (site / "pcl_copydetect/py.typed").is_file() and (site / "pcl_copydetect/_core.pyi").is_file()


def test_the_stubs_agree_with_the_extension(build, tmp_path):
    stubtest = [sys.executable, "-m", "mypy.stubtest", "pcl_copydetect._core"]
    subprocess.run(stubtest, cwd=tmp_path, env=os.environ | {"MYPYPATH": str(build / "python")}, check=True)


def test_all_that_is_public_has_a_docstring():
    for name in set(cd.__all__) - {"Shape"}:
        public = getattr(cd, name)
        assert public.__doc__, name
        for member, value in vars(public).items():
            if not member.startswith("_") and (inspect.isfunction(value) or isinstance(value, property)):
                assert value.__doc__, f"{name}.{member}"


def test_the_version_is_the_commands(build):
    assert cd.__version__ in subprocess.check_output([build / "bin/pcl_copydetect", "--version"], text=True).split()
