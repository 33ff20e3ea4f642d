"""The `rensha` that pip installs. It lies outside the package, whose import would load NumPy."""

import os
import signal
import sys


def main() -> None:
    """Becomes the compiled command."""
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    program = os.path.join(os.path.dirname(__file__), "rensha", "bin", "rensha")
    os.execv(program, ["rensha", *sys.argv[1:]])
