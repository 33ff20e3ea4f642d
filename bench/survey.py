"""Times every feature on every device, instruction set and count of threads, and ranks the gaps."""

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from .measure import run_program
from .report import report

# Small, usual and ten times that. All are odd, so that no row is aligned.
SIZES = ["225x165", "1925x1071", "6075x3375"]
AREAS = {
    "package image crops features flow stereo segment cuts calls commands merge": SIZES,
    "image-more fourier": SIZES[:-1],
}
# These would take a CPU minutes. Other rows of the same code stand for them.
TOO_SLOW = rf"((best|rn_merge|8 edges|8 paths|segment|rensha match|flow, tvl1).*{SIZES[-1]}|best of 15 at 2x)"
WITHOUT_AVX512 = {"RENSHA_CPU": "avx2", "OPENCV_CPU_DISABLE": "AVX512-SKX", "OPENCV_IPP": "avx2"}


@dataclass(frozen=True)
class Run:
    device: str
    cpus: list[int]
    variables: dict[str, str] = field(default_factory=dict)


def plan(cpus: list[int]) -> list[list[Run]]:
    """Runs that fit side by side, on CPUs of their own, make a batch."""
    sets = [{}, WITHOUT_AVX512] if "avx512f" in Path("/proc/cpuinfo").read_text() else [{}]
    counts = sorted({min(count, len(cpus)) for count in (1, 2, 16)})
    wanted = [("cuda", min(4, len(cpus)), {}), *(("cpu", n, variables) for n in counts for variables in sets)]
    batches: list[list[Run]] = []
    free: list[int] = []
    for device, count, variables in wanted:
        if count > len(free):
            batches.append([])
            free = cpus
        batches[-1].append(Run(device, free[:count], variables))
        free = free[count + 1 :]  # a neighbour may share its core
    return batches


def measure(run: Run, options: list[str], photos: Path) -> None:
    variables = {**os.environ, **run.variables, "RENSHA_PHOTOS": str(photos)}
    pinned = ["taskset", "-c", ",".join(map(str, run.cpus)), sys.executable, "-m", "bench"]
    rows = ["--rows", f"^(?!.*{TOO_SLOW})"] if run.device == "cpu" else []
    for areas, sizes in AREAS.items():
        arguments = [*areas.split(), "--device", run.device, *rows, *(f"--size={size}" for size in sizes)]
        subprocess.run([*pinned, *arguments, *options], env=variables, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.survey", description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of PNGs or JPEGs that the code was not tuned on")
    parser.add_argument("-o", "--output", type=Path, default=Path("build/survey"), help="a folder")
    parser.add_argument("--build", type=Path, default=Path("build"))
    args = parser.parse_args()
    if not args.photos.is_dir():
        parser.error(f"{args.photos} is not a folder")
    args.output.mkdir(parents=True, exist_ok=True)
    records = args.output / "rows.jsonl"
    records.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        options = [f"--build={args.build}", f"--record={records}"]
        for size in SIZES:
            run_program(args.build / "rensha", "simulate", "--size", size, "-o", Path(scratch, size))
            options.append(f"--burst={Path(scratch, size)}")
        for batch in plan(sorted(os.sched_getaffinity(0))):
            with ThreadPoolExecutor(len(batch)) as pool:
                list(pool.map(lambda run: measure(run, options, args.photos), batch))
    report(records)


if __name__ == "__main__":
    main()
