"""Times Rensha beside its peers and the hardware's floor:  python -m bench [AREA]..."""

import argparse
import tempfile
from pathlib import Path

from . import (
    calls,
    commands,
    crops,
    cuts,
    features,
    flow,
    fourier,
    image,
    image_more,
    merge,
    net,
    package,
    segment,
    stereo,
)
from .library import Context, RenshaError
from .measure import Setup, Size, format_row
from .records import append_record

# An area is a module whose run(setup) yields rows. The package comes first, for the cost of first calls.
AREAS = {
    "package": package.run,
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
    "commands": commands.run,
    "merge": merge.run,
    "net": net.run,
}


def size(text: str) -> Size:
    width, height = text.split("x")
    return int(width), int(height)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=f"of {', '.join(AREAS)}; default: all")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--device", choices=("cpu", "cuda"), help="default: each that is present")
    parser.add_argument("--threads", type=int, default=0)
    parser.add_argument(
        "--burst",
        type=Path,
        action="append",
        default=[],
        help="a folder of DNGs; default: 15 simulated of 12 MP",
    )
    parser.add_argument("--rows", default="", metavar="REGEX", help="only the rows that match")
    parser.add_argument("--size", type=size, action="append", default=[], metavar="WxH", help="repeatable")
    parser.add_argument("--record", type=Path, metavar="FILE", help="add the rows to it, as lines of JSON")
    args = parser.parse_args()
    areas = args.areas or list(AREAS)
    if unknown := set(areas) - set(AREAS):
        parser.error(f"no such area: {', '.join(unknown)}")

    with tempfile.TemporaryDirectory() as scratch:
        for device in [args.device] if args.device else ["cpu", "cuda"]:
            try:
                context = Context(args.build, device, args.threads)
            except RenshaError as error:
                print(f"\n{device}: not measured ({error})")
                continue
            machine = context.name if context.on_gpu else f"{context.name} x {context.threads}"
            print(f"\n{machine}\n{'work':<54}{'ours':>9}   {'peer':<48}floor")
            setup = Setup(args.build, context, Path(scratch), tuple(args.burst), args.rows, tuple(args.size))
            for area in areas:
                for row in AREAS[area](setup):
                    print(format_row(row), flush=True)
                    if args.record:
                        append_record(args.record, machine, area, row)


if __name__ == "__main__":
    main()
