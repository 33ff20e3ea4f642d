"""Merges a folder of bursts, and finds the flow through a folder of frames, on a Ray cluster.

    python examples/cluster.py --bursts BURSTS --frames FRAMES -o RESULTS

BURSTS has a folder for each burst, and FRAMES are taken in the order of their names. Every node must see the
folders at the same paths. $RAY_ADDRESS names the cluster; without one, this machine is used.

Rensha gives a file its name only once it is whole, and never replaces one. So a job whose worker dies is
simply done again, and a second run does only what is missing.
"""

import argparse
import contextlib
import itertools
import os
import sys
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


def work(job: Job, inputs: list[Path], output: Path, threads: int, on_gpu: bool) -> str:
    """Ray keeps its worker processes, and each keeps one context and its scratch memory from job to job."""
    rensha.set_threads(threads)
    with contextlib.suppress(FileExistsError):
        if not output.exists():
            job(inputs, output, on_gpu)
    return f"{output} by process {os.getpid()}"


def list_jobs(bursts: Path | None, frames: Path | None, results: Path) -> dict[Path, tuple[Job, list[Path]]]:
    folders = sorted(path for path in bursts.iterdir() if path.is_dir()) if bursts else []
    pictures = sorted(path for path in frames.iterdir() if path.suffix.lower() in PICTURES) if frames else []
    merges = {results / f"{path.name}.dng": (merge, [path]) for path in folders if path != results}
    flows = {results / f"{a.name}.flo": (flow, [a, b]) for a, b in itertools.pairwise(pictures)}
    return {output: job for output, job in {**merges, **flows}.items() if not output.name.startswith(".")}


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
    task = ray.remote(num_cpus=args.threads, num_gpus=int(args.gpu), max_retries=5, max_calls=0)(work)
    waiting = {task.remote(*job, output, args.threads, args.gpu): output for output, job in jobs.items()}
    failures = 0
    while waiting:
        (done,), _ = ray.wait(list(waiting))
        output = waiting.pop(done)
        try:
            print(ray.get(done), flush=True)
        except ray.exceptions.RayError as error:
            failures += 1
            print(f"{output}: {getattr(error, 'cause', error)}", file=sys.stderr)
    for unfinished in args.output.glob(".rensha-*.part"):  # what a killed worker was writing
        unfinished.unlink()
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
