"""Times Rensha beside its peers and the hardware's floor:  python -m bench [AREA]..."""

import argparse
import subprocess
import tempfile
from pathlib import Path

from . import calls, crops, cuts, features, flow, fourier, image, image_more, merge, net, segment, stereo
from .library import Context, RenshaError
from .measure import Setup, format_row

# An area is a module whose run(setup) yields rows.
AREAS = {
    "image": image.run,
    "crops": crops.run,
    "image-more": image_more.run,
    "fourier": fourier.run,
    "features": features.run,
    "flow": flow.run,
    "stereo": stereo.run,
    "segment": segment.run,
    "cuts": cuts.run,
    "calls": calls.run,
    "merge": merge.run,
    "net": net.run,
}


def size(text: str) -> tuple[int, int]:
    width, height = text.split("x")
    return int(width), int(height)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=f"of {', '.join(AREAS)}; default: all")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--device", choices=("cpu", "cuda"), help="default: each that is present")
    parser.add_argument("--threads", type=int, default=0)
    parser.add_argument(
        "--burst", type=Path, help="a folder of DNG frames; default: 15 simulated ones of 12 MP"
    )
    parser.add_argument(
        "--rows", default="", metavar="REGEX", help="only the rows that match, in the areas that have many"
    )
    parser.add_argument("--size", type=size, action="append", metavar="WxH", help="of the images; repeatable")
    args = parser.parse_args()
    areas = args.areas or list(AREAS)
    if unknown := set(areas) - set(AREAS):
        parser.error(f"no such area: {', '.join(unknown)}")

    with tempfile.TemporaryDirectory() as scratch:
        burst = args.burst or Path(scratch) / "burst"
        if "merge" in areas and not args.burst:
            subprocess.run(
                [args.build / "rensha", "simulate", "--size", "4032x3024", "-o", burst], check=True
            )
        for device in [args.device] if args.device else ["cpu", "cuda"]:
            try:
                context = Context(args.build, device, args.threads)
            except RenshaError as error:
                print(f"\n{device}: not measured ({error})")
                continue
            print(f"\n{context.name}, {context.threads} threads")
            print(f"{'work':<54}{'ours':>9}   {'peer':<48}floor")
            setup = Setup(
                args.build,
                context,
                sorted(burst.glob("*.dng")),
                Path(scratch),
                args.rows,
                tuple(args.size or ()),
            )
            for area in areas:
                for row in AREAS[area](setup):
                    print(format_row(row), flush=True)


if __name__ == "__main__":
    main()
