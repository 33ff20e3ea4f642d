"""bundle.py WHEEL FOLDER: writes the wheel to FOLDER with its codecs and their licences inside it.

It runs on Debian and Ubuntu. auditwheel copies the libraries, under names of their own so that they cannot be
taken for those of other packages. Two are replaced first, because the system's need GPL libraries.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
SERIAL = "libserial_openmp"

# Each library that may be bundled, and the licence that we take it under. Any other stops the build.
LICENCES = {
    "libLerc": "Apache-2.0",
    "libcsv": "LGPL-2.1-or-later",
    "libdeflate": "MIT",
    "libjansson": "MIT",
    "libjpeg": "IJG AND BSD-3-Clause AND Zlib",
    "liblcms2": "MIT",
    "liblzma": "0BSD or the public domain",
    "libpng16": "libpng-2.0",
    "libraw_r": "LGPL-2.1-only OR CDDL-1.0",
    "libsharpyuv": "BSD-3-Clause",
    "libtiff": "libtiff",
    "libwebp": "BSD-3-Clause",
    "libzstd": "BSD-3-Clause",
}

NOTICE = """\
The libraries in rensha.libs are Debian's or Ubuntu's builds, of the source packages below, which `apt source`
fetches. Each is a file of its own that can be replaced. libtiff is linked again without its JBIG codec, and
LibRaw calls libserial_openmp, a part of Rensha, in place of libgomp. The files beside this one are the
packages' copyright notices, which also cover build scripts and tools that are not in the wheel.

This software is based in part on the work of the Independent JPEG Group. A build with CUDA contains NVIDIA's
CUDA runtime, which the CUDA Toolkit's licence allows to be distributed so.

"""


def run(*command: str | Path, env: dict[str, str] | None = None) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=env).stdout.strip()


def system_file(name: str) -> Path:
    return Path(run("cc", f"-print-file-name={name}")).resolve(strict=True)


def link(output: Path, versions: set[str], *inputs: str | Path) -> None:
    """Makes a shared library that defines these symbol versions, which its users ask for."""
    script = output.with_suffix(".map")
    script.write_text("".join(f"{version} {{}};\n" for version in sorted(versions)))
    options = f"-Wl,-soname,{output.name},--version-script={script},-Bsymbolic,--as-needed,-z,defs"
    run("cc", "-shared", "-fPIC", "-O2", "-D_GNU_SOURCE", "-s", options, *inputs, "-o", output)


def versions_in(library: Path, pattern: str) -> set[str]:
    return set(re.findall(rf"Name: ((?:{pattern})_[0-9.]+)", run("readelf", "--version-info", library)))


def replace_tiff(folder: Path) -> None:
    original = system_file("libtiff.so")
    archive = shutil.copy(system_file("libtiff.a"), folder)
    run("ar", "d", archive, "tif_jbig.o")
    flags = run("pkg-config", "--static", "--cflags", "--libs", "libtiff-4").split()
    link(
        folder / run("patchelf", "--print-soname", original),
        versions_in(original, "LIBTIFF"),
        HERE / "tiff_without_jbig.c",
        f"-Wl,--wrap=stderr,--whole-archive,{archive},--no-whole-archive",
        *(flag for flag in flags if flag not in ("-ltiff", "-ljbig")),
    )


def replace_raw(folder: Path) -> None:
    original = system_file("libraw_r.so")
    link(folder / f"{SERIAL}.so", versions_in(original, "G?OMP"), HERE / "serial_openmp.c")
    copy = shutil.copy(original, folder / run("patchelf", "--print-soname", original))
    run("patchelf", "--replace-needed", "libgomp.so.1", f"{SERIAL}.so", copy)


def add_licences(tree: Path) -> None:
    folder = next(tree.glob("*.dist-info")) / "licenses" / "bundled"
    folder.mkdir(parents=True)
    notice = NOTICE
    for library in sorted((tree / "rensha.libs").iterdir()):
        name, suffix = re.split(r"-[0-9a-f]{8}", library.name)
        if name == SERIAL:
            continue
        if name not in LICENCES:
            sys.exit(f"{library.name} would be bundled; check its licence, and list it in {__file__}")
        package = run("dpkg-query", "--search", f"*/{name}{suffix}").split(":")[0]
        source = run("dpkg-query", "--show", "--showformat=${source:Package}=${source:Version}", package)
        shutil.copy(f"/usr/share/doc/{package}/copyright", folder / f"{name}.txt")
        notice += f"{name}: {LICENCES[name]}; {source}\n"
    for text in ("Apache-2.0", "LGPL-2.1"):  # the notices only refer to these
        shutil.copy(f"/usr/share/common-licenses/{text}", folder / f"{text}.txt")
    (folder / "NOTICE.txt").write_text(notice)


def main(wheel: str, output: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        replace_tiff(work)
        replace_raw(work)
        run("auditwheel", "repair", "--wheel-dir", work, wheel, env={**os.environ, "LD_LIBRARY_PATH": name})
        run("wheel", "unpack", "--dest", work / "unpacked", next(work.glob("*.whl")))
        tree = next((work / "unpacked").iterdir())
        add_licences(tree)
        os.makedirs(output, exist_ok=True)
        print(run("wheel", "pack", "--dest-dir", output, tree))


if __name__ == "__main__":
    main(*sys.argv[1:])
