"""The wheel that `make wheel` leaves, installed in an environment of its own."""

import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

DIST = Path(os.environ.get("RENSHA_BUILD", "build")).resolve() / "dist"
# What every Linux has.
SYSTEM = re.compile(r"(ld-linux.*|linux-vdso|lib(c|m|dl|rt|pthread|z|stdc\+\+|gcc_s))\.so")


def run(*command: str | Path) -> str:
    env = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "LD_LIBRARY_PATH")}
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=env).stdout


@pytest.fixture(autouse=True)
def outside_the_checkout(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def wheel() -> Path:
    (path,) = DIST.glob("*.whl")
    return path


@pytest.fixture(scope="module")
def venv(wheel: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("with space")
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin/pip", "install", "--quiet", wheel)
    return folder


@pytest.fixture(scope="module")
def site(venv: Path) -> Path:
    return next(venv.glob("lib/*/site-packages"))


def test_one_small_wheel_serves_every_python(wheel: Path) -> None:
    assert "-cp311-abi3-manylinux" in wheel.name
    assert wheel.stat().st_size <= 25e6


def test_the_kernels_are_there_once(site: Path) -> None:
    assert [path.name for path in (site / "rensha").rglob("*") if path.stat().st_size > 1e6] == [
        "librensha.so"
    ]


def test_it_needs_only_its_own_libraries(site: Path) -> None:
    for program in ("_core.abi3.so", "lib/librensha.so", "bin/rensha"):
        for line in run("ldd", site / "rensha" / program).splitlines():
            assert SYSTEM.search(line.split()[0]) or f"=> {site}/" in line, line
    assert "undefined symbol" not in run("ldd", "-r", site / "rensha/bin/rensha")


def test_bundled_libraries_have_licences_and_none_is_gpl(site: Path) -> None:
    licences = next(site.glob("rensha-*.dist-info")) / "licenses/bundled"
    libraries = {path.name.split("-")[0]: path for path in (site / "rensha.libs").iterdir()}
    assert libraries.keys() >= {"libtiff", "libraw_r", "libpng16", "libjpeg"}
    assert not libraries.keys() & {"libjbig", "libgomp"}
    assert b"jbg_" not in libraries["libtiff"].read_bytes()
    assert not re.search(r"\bGPL-", (licences / "NOTICE.txt").read_text())
    for name in libraries.keys() - {"libserial_openmp"}:
        assert (licences / f"{name}.txt").stat().st_size > 100


def test_it_exports_only_its_own_names(site: Path) -> None:
    names = run(
        "nm", "-D", "--defined-only", "--format=just-symbols", site / "rensha/lib/librensha.so"
    ).split()
    assert "rn_resize" in names
    assert [name for name in names if not name.startswith("rn_")] == []


def test_the_command_reads_raw_files_and_tiffs(venv: Path) -> None:
    rensha = venv / "bin/rensha"
    assert "train" in run(rensha, "--help")
    assert (venv / "share/man/man1/rensha.1").read_text() == run(rensha, "--manual")
    run(rensha, "simulate", "-o", "burst", "--frames", "2", "--size", "96x96")
    run(rensha, "merge", "burst", "-o", "merged.png")
    Image.open("merged.png").save("a.tif", compression="tiff_adobe_deflate")
    run(rensha, "warp", "a.tif", "--rotate", "180", "-o", "b.png")
    assert np.array_equal(Image.open("b.png"), np.asarray(Image.open("a.tif"))[::-1, ::-1])


def test_the_package_works_with_its_dependencies_alone(venv: Path) -> None:
    script = """
import numpy as np, rensha
print(rensha.resize(np.uint8([[0, 10, 20, 30]]), (2, 1)), rensha.gemm(np.ones((1, 3)), np.ones((3, 1))))
"""
    assert run(venv / "bin/python", "-c", script) == "[[ 5 25]] [[3.]]\n"


@pytest.mark.parametrize("imports", ["rensha, cv2, PIL.Image", "PIL.Image, cv2, rensha"])
def test_other_packages_keep_their_codecs(venv: Path, imports: str) -> None:
    script = f"""
import sys; sys.path.append({sysconfig.get_path("platlib")!r})
import {imports}
for name in "a.png", "a.jpg", "a.tif":
    PIL.Image.new("L", (8, 8), 77).save(name, compression="tiff_lzw")
    print(cv2.imread(name).max(), rensha.read_picture(name).max())
"""
    assert run(venv / "bin/python", "-c", script).split() == ["77"] * 6
