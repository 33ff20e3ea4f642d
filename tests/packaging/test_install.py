"""cmake --install, and programs built against the result after it has been moved."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest
from PIL import Image

SOURCE = Path(__file__).parents[2]
BUILD = Path(os.environ.get("RENSHA_BUILD", "build")).resolve()


def run(*command: str | Path, **variables: str) -> str:
    env = {**os.environ, **variables}
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=env).stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def check_thumbnail(program: Path, prefix: Path) -> None:
    folder = program.parent
    Image.new("RGB", (512, 100), (1, 2, 3)).save(folder / "a.png")
    run(program, folder / "a.png", folder / "b.png")
    assert Image.open(folder / "b.png").getcolors() == [(256 * 50, (1, 2, 3))]
    assert run("ldd", program).count(f"=> {prefix}/") == 2


def pkg_config(prefix: Path, *arguments: str) -> list[str]:
    folder = next(prefix.rglob("pkgconfig"))
    return shlex.split(run("pkg-config", *arguments, PKG_CONFIG_PATH=str(folder)))


def test_the_core_library_needs_only_the_c_library(prefix: Path) -> None:
    needs = run("ldd", next(prefix.rglob("librensha.so")))
    assert "libc.so" in needs and "libstdc++" not in needs


def test_the_cmake_package(prefix: Path, tmp_path: Path) -> None:
    run("cmake", "-S", SOURCE / "examples", "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path)
    check_thumbnail(tmp_path / "thumbnail", prefix)


def test_pkg_config(prefix: Path, tmp_path: Path) -> None:
    flags = pkg_config(prefix, "--cflags", "--libs", "rensha-io")
    (libdir,) = pkg_config(prefix, "--variable=libdir", "rensha")
    run("cc", SOURCE / "examples/thumbnail.c", *flags, f"-Wl,-rpath,{libdir}", "-o", tmp_path / "thumbnail")
    check_thumbnail(tmp_path / "thumbnail", prefix)


@pytest.mark.parametrize(("language", "standard"), [("c", "c11"), ("c", "c23"), ("c++", "c++23")])
def test_each_header_stands_alone(prefix: Path, language: str, standard: str) -> None:
    headers = sorted(prefix.glob("include/rensha/*.h"))
    assert prefix / "include/rensha/rensha.h" in headers
    flags = pkg_config(prefix, "--cflags", "rensha")
    run(
        "cc",
        "-fsyntax-only",
        "-Wall",
        "-Wextra",
        "-Werror",
        *flags,
        f"-std={standard}",
        "-x",
        language,
        *headers,
    )


def test_the_command(prefix: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    run(prefix / "bin/rensha", "simulate", "-o", "burst", "--frames", "2", "--size", "96x64")
    run(prefix / "bin/rensha", "merge", "burst", "-o", "merged.png")
    assert Image.open("merged.png").size == (96, 64)
    assert (prefix / "share/man/man1/rensha.1").read_text() == run(prefix / "bin/rensha", "--manual")
    assert "complete " in (prefix / "share/bash-completion/completions/rensha").read_text()
    version = pkg_config(prefix, "--modversion", "rensha")
    assert run(prefix / "bin/rensha", "--version").split() == ["rensha", *version]
