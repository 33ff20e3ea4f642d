"""Lists the C files that a build compiles, and writes their flags to BUILD/lint. A kernel's are those of its
widest target."""

import json
import sys
from pathlib import Path

build = Path(sys.argv[1]).resolve()
entries = json.loads((build / "compile_commands.json").read_text())
entries.sort(key=lambda entry: "RN_TARGET_avx512" in entry["command"])
chosen = {e["file"]: e for e in entries if e["file"].endswith(".c") and build not in Path(e["file"]).parents}
(build / "lint").mkdir(exist_ok=True)
(build / "lint/compile_commands.json").write_text(json.dumps(list(chosen.values())))
print(*chosen, sep="\n")
