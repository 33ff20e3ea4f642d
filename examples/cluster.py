"""Merges a folder of bursts, and finds the flow through a folder of frames, on a Ray cluster.

    python examples/cluster.py --bursts BURSTS --frames FRAMES -o RESULTS

BURSTS has a folder for each burst. FRAMES are taken in natural order, 9 before 10, and each flow is named
after its two frames. Every node must see the folders at the same paths. $RAY_ADDRESS names the cluster;
without one, this machine is used.

A result gets its name only once it is whole. So a job whose worker dies is simply done again, and a second
run does only what is missing.
"""

import argparse
import contextlib
import itertools
import os
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import ray
import rensha

PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff")
Job = Callable[[list[Path], Path, bool], None]


def merge(inputs: list[Path], output: Path, on_gpu: bool) -> None:
    rensha.merge(inputs[0], device="cuda" if on_gpu else "cpu").save(output)


def flow(inputs: list[Path], output: Path, on_gpu: bool) -> None:
    first, second = (rensha.read_picture(path) for path in inputs)
    if on_gpu:
        import torch

        first, second = torch.from_numpy(first).cuda(), torch.from_numpy(second).cuda()
    rensha.write_flow(output, rensha.flow(first, second))


def work(job: Job, inputs: list[Path], draft: Path, threads: int, on_gpu: bool) -> int:
    """Ray keeps its worker processes, and each keeps one context and its scratch memory from job to job."""
    rensha.set_threads(threads)
    with contextlib.suppress(FileExistsError):  # an earlier worker finished, and died before it could say so
        job(inputs, draft, on_gpu)
    return os.getpid()


def entries(folder: Path | None) -> list[Path]:
    visible = [path for path in folder.iterdir() if not path.name.startswith(".")] if folder else []
    return sorted(visible, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), path.name.lower()))


def list_jobs(bursts: Path | None, frames: Path | None, results: Path) -> dict[str, tuple[Job, list[Path]]]:
    folders = [path for path in entries(bursts) if path.is_dir() and not results.is_relative_to(path)]
    pictures = [path for path in entries(frames) if path.suffix.lower() in PICTURES]
    merges = {f"{path.name}.dng": (merge, [path]) for path in folders}
    flows = {f"{a.name}-{b.name}.flo": (flow, [a, b]) for a, b in itertools.pairwise(pictures)}
    return {name: job for name, job in {**merges, **flows}.items() if not (results / name).exists()}


def run_jobs(jobs: dict[str, tuple[Job, list[Path]]], drafts: Path, threads: int, on_gpu: bool) -> int:
    """Moves each finished draft up into the results, and counts the failures."""
    task = ray.remote(num_cpus=threads, num_gpus=int(on_gpu), max_retries=5, max_calls=0)(work)
    waiting = {task.remote(*job, drafts / name, threads, on_gpu): name for name, job in jobs.items()}
    failures = 0
    while waiting:
        (done,), _ = ray.wait(list(waiting))
        name = waiting.pop(done)
        try:
            worker = ray.get(done)
            print(f"{(drafts / name).rename(drafts.parent / name)} by process {worker}", flush=True)
        except ray.exceptions.RayError as error:
            failures += 1
            print(f"{name}: {getattr(error, 'cause', error)}", file=sys.stderr)
    return failures


def absolute(text: str) -> Path:
    return Path(text).resolve()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--bursts", type=absolute)
    parser.add_argument("--frames", type=absolute)
    parser.add_argument("-o", "--output", type=absolute, required=True)
    parser.add_argument("--threads", type=int, default=1, help="CPUs for each worker (1)")
    parser.add_argument("--gpu", action="store_true", help="and a GPU for each; flow then needs PyTorch")
    args = parser.parse_args()
    try:
        jobs = list_jobs(args.bursts, args.frames, args.output)
        args.output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(str(error))

    ray.init(include_dashboard=False)
    if args.threads > (have := ray.cluster_resources()).get("CPU", 0) or args.gpu > have.get("GPU", 0):
        parser.error("the cluster has no room for one such worker")
    # What a killed worker was writing goes with this folder.
    with tempfile.TemporaryDirectory(prefix=".drafts-", dir=args.output) as drafts:
        return int(run_jobs(jobs, Path(drafts), args.threads, args.gpu) > 0)


if __name__ == "__main__":
    sys.exit(main())
