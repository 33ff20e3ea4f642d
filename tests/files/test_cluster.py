"""examples/cluster.py on a Ray cluster of this machine."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import rensha
from command import rensha as command

EXAMPLE = Path(__file__).parents[2] / "examples/cluster.py"
RESULTS = Path("bursts/out/results")  # which is no burst
# Ray stays on the loopback address, and reports to no one.
LOCAL = {"RAY_ADDRESS": "local", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}


def test_every_result_is_there_once_though_a_worker_is_killed(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    pytest.importorskip("ray")
    monkeypatch.chdir(tmp_path)
    for folder in "bursts", "bursts/broken", "frames", RESULTS:
        Path(folder).mkdir(parents=True)
    Path("bursts/broken/0.dng").write_text("not a frame")
    (foreign := RESULTS / ".rensha-1-1.part").write_text("what another program is writing")
    for i in range(4):
        command(f"simulate -o bursts/{i} --frames 3 --size 320x240 --seed {i}")
    scene = rensha.read_picture("bursts/0/truth.tif")
    frames = [np.roll(scene, 2 * i, 1) for i in range(30)]
    for i, frame in enumerate(frames):
        rensha.write_picture(f"frames/{i}.png", frame)

    line = [sys.executable, EXAMPLE, "--bursts", "bursts", "--frames", "frames", "-o", RESULTS]
    with subprocess.Popen(
        line, env=os.environ | LOCAL, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        assert run.stdout and run.stderr
        first = next(text for text in run.stdout if " by process " in text)
        os.kill(victim := int(first.split()[-1]), signal.SIGKILL)
        done = [text.split() for text in (first, *run.stdout) if " by process " in text]
        assert "broken/0.dng: " in run.stderr.read()
    assert run.returncode == 1 and int(done[-1][-1]) != victim

    names = sorted([*(f"{i}.dng" for i in range(4)), *(f"{i}.png-{i + 1}.png.flo" for i in range(29))])
    foreign.unlink()
    assert sorted(os.listdir(RESULTS)) == names == sorted(Path(words[0]).name for words in done)
    for i in range(4):
        rensha.merge(f"bursts/{i}", device="cpu").save("expected.dng", force=True)
        assert (RESULTS / f"{i}.dng").read_bytes() == Path("expected.dng").read_bytes()
    for i in range(29):
        assert np.array_equal(
            rensha.read_flow(RESULTS / f"{i}.png-{i + 1}.png.flo"), rensha.flow(frames[i], frames[i + 1])
        )
