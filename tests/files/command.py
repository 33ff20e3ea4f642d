"""The built command."""

import os
import subprocess
from pathlib import Path

COMMAND = Path(os.environ.get("RENSHA_BUILD", "build")).resolve() / "rensha"


def rensha(line: str, status: int = 0) -> subprocess.CompletedProcess[str]:
    done = subprocess.run([COMMAND, *line.split()], capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return done
