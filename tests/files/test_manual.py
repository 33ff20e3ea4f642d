"""The examples in the manual and the help, the manual page, and completion."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from command import COMMAND, rensha
from PIL import Image

SOURCE = Path(__file__).parents[2]
PAGES = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]
COMMANDS = re.findall(r"^  (\w+) ", rensha("--help").stdout, re.MULTILINE)
HELP = {name: rensha(f"{name} --help").stdout for name in COMMANDS}

# Blocks that build or install are run by tests/packaging, or are how these tests came to run.
BUILDING = re.compile(r"^(make|pip|cmake|cc|export) ", re.MULTILINE)
BRIEFLY = "--steps 1 --batch 1 --patch 32"
SHELL = f"""set -e
rensha() {{ if [ "$1" = train ]; then set -- "$@" {BRIEFLY}; fi; '{COMMAND}' "$@"; }}
"""
# What an example's capitals, and its place outside the folder, stand for.
STAND_INS = {
    r"build/rensha": "rensha",
    r"/media/card": "burst",
    r" \[OPTION\]\.\.\.": "",
    r"FOLDER\|FRAME\.\.\.": "burst",
    r"PHOTO_DIR(\.\.\.)?": "photos",
    r"\bFRAME\b": "photo.dng",
    r"\bOUT\b": "out.dng",
}


def blocks(language: str) -> list[tuple[str, str]]:
    pattern = rf"^```{language}\n(.*?)^```"
    return [
        (page.name, block) for page in PAGES for block in re.findall(pattern, page.read_text(), re.M | re.S)
    ]


SCRIPTS = [
    *((name, block) for name, block in blocks("sh") if not BUILDING.search(block) and "python" not in block),
    *((name, text.partition("Example: ")[2]) for name, text in HELP.items()),
]


@pytest.fixture(scope="module")
def files(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Every input that an example names."""
    folder = tmp_path_factory.mktemp("inputs")
    for name, options in ("burst", ""), ("darks", "--bracket -30"), ("scene", "--size 560x440"):
        rensha(f"simulate -o {folder / name} --frames 2 --size 96x80 {options}")
    Image.new("RGB", (96, 80), "grey").save(folder / "white.png")
    rensha(f"simulate {folder / 'white.png'} -o {folder / 'flats'} --frames 2")
    shutil.copytree(folder / "burst", folder / "lights")
    for i in range(2):
        shutil.copy(folder / f"burst/frame_0{i}.dng", folder / f"burst/{i}.CR3")
        shutil.copy(folder / f"flats/frame_0{i}.dng", folder / f"flat{i + 1}.CR2")
    for name in "photo.dng", "photo.RAF":
        shutil.copy(folder / "burst/frame_00.dng", folder / name)
    rensha(f"develop {folder / 'scene/frame_00.dng'} --quality fast -o {folder / 'scene.jpg'}")
    scene = np.asarray(Image.open(folder / "scene.jpg"))
    pairs = [
        "a.jpg b.jpg",
        "a.png b.png",
        "left.jpg right.jpg",
        "left.png right.png",
        "frame10.png frame11.png",
    ]
    pairs += [
        f"{part}/1.{kind} {part}/2.{kind}"
        for part, kind in (("images", "jpg"), ("frames", "png"), ("photos", "png"))
    ]
    pairs += ["photo.jpg scan.png", "street.jpg frame.png", "cat.jpg llama.jpg", "portrait.jpg"]
    for pair in pairs:
        for i, name in enumerate(pair.split()):
            (folder / name).parent.mkdir(exist_ok=True)
            Image.fromarray(scene[:, 4 * i : 4 * i + 540]).save(folder / name)
    (folder / "mosaics").mkdir()
    for i in range(2):
        Image.fromarray(scene[:96, i : i + 96, 1].astype(np.uint16) * 9).save(folder / f"mosaics/{i}.png")
    strokes = Image.new("RGBA", (540, 440))
    strokes.paste((0, 255, 0, 255), (200, 200, 220, 220))
    strokes.save(folder / "fixes.png")
    (folder / "cars.csv").write_text("10,20,110,90\n")
    return folder


@pytest.mark.parametrize(("name", "script"), SCRIPTS, ids=[name for name, _ in SCRIPTS])
def test_commands_in_the_shell(name: str, script: str, files: Path, tmp_path: Path) -> None:
    assert "rensha " in script, f"{name} has no example"
    if "colmap " in script and not shutil.which("colmap"):
        pytest.skip("COLMAP is not here")
    for pattern, words in STAND_INS.items():
        script = re.sub(pattern, words, script)
    script = re.sub(r"-o (out|merged)\.dng", r"--force \g<0>", script)
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    for output in set(re.findall(r" -o (\S+)", script)) & set(os.listdir(files)):
        (tmp_path / output).rename(tmp_path / f"other {output}")
    environment = {**os.environ, "QT_QPA_PLATFORM": "offscreen"}
    done = subprocess.run(
        ["bash", "-c", SHELL + script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


# The variables that the pieces of C speak of. The others are the source of a kernel and of a binding.
C_PRELUDE = """
#include <stdio.h>
#include <rensha/rensha.h>
#define RN_CUDA RN_CPU
float pixels[3840 * 2160], batch[2 * 3 * 224 * 224], mean[] = {1, 1, 1}, deviation[] = {1, 1, 1};
int main(void) {
    rn_context *context;
    if (rn_context_create(NULL, &context) != RN_OK) return 1;
    [[maybe_unused]] rn_array frame = rn_array_wrap(pixels, RN_U8, RN_CPU, 1920, 1080, 3);
"""
C_END = "fputs(rn_message(context), stderr); return 0; }"
CALLS = [(name, block) for name, block in blocks("c") if "KERNEL(" not in block and "OPERATION(" not in block]


@pytest.mark.parametrize(("name", "code"), CALLS, ids=[name for name, _ in CALLS])
def test_calls_in_c(name: str, code: str, tmp_path: Path) -> None:
    (tmp_path / "a.c").write_text(C_PRELUDE + code + C_END)
    linking = [f"-L{COMMAND.parent}", f"-Wl,-rpath,{COMMAND.parent}", "-lrensha"]
    subprocess.run(
        ["cc", "-Wall", "-Werror", f"-I{SOURCE}/include", "a.c", *linking], cwd=tmp_path, check=True
    )
    assert subprocess.run(tmp_path / "a.out", capture_output=True, check=True).stderr == b"", name


def test_the_pieces_of_source_are_current(tmp_path: Path) -> None:
    kernel, binding = (next(b for _, b in blocks("c") if word in b) for word in ("KERNEL(", "OPERATION("))
    assert binding in (SOURCE / "python/extension/pixels.c").read_text()
    arguments = "typedef struct { float *data; int width, height, pitch; } invert_args;"
    (tmp_path / "a.c").write_text(f'#include "core/lanes.h"\n{arguments}\n{kernel}')
    subprocess.run(["cc", "-Wall", "-Werror", f"-I{SOURCE}/src", "-c", "a.c"], cwd=tmp_path, check=True)


def test_the_manual_page_has_all_the_help() -> None:
    if not shutil.which("groff"):
        pytest.skip("groff is not here")
    roff = rensha("--manual").stdout
    done = subprocess.run(
        ["groff", "-man", "-Tascii", "-ww", "-P-cbou"], input=roff, capture_output=True, text=True
    )
    assert done.stderr == ""
    for text in HELP.values():
        assert "".join(text.removeprefix("Usage:").split()) in "".join(done.stdout.split())


@pytest.mark.parametrize(
    ("words", "offers"),
    [
        ("s", "simulate sift stereo segment skin"),
        ("merge burst --c", "--crop --cfa --curve --colour-space"),
        ("resize --no", "--no-antialias"),
        ("flow a b --method ''", "tvl1 farneback lk blocks dis"),
        ("merge --quality = b", "best"),
        ("merge --force ''", ""),
        ("simulate --output ''", ""),
        ("nothing --d", ""),
    ],
)
def test_completion(words: str, offers: str, tmp_path: Path) -> None:
    script = f"""source '{SOURCE}/cli/completion.bash'; COMP_WORDS=('{COMMAND}' {words})
COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _rensha; echo "${{COMPREPLY[*]}}" """
    done = subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr, list(tmp_path.iterdir())) == (offers, "", [])
