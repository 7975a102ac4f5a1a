"""Starts the `fusec` program. It stands outside the package, so as not to wait for numpy."""

import os
import signal
import sys


def main() -> None:
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.environ.setdefault("FUSEC_PYTHON", sys.executable)  # for a .pt2 file
    os.execv(__file__.removesuffix("_command.py") + "/fusec", ["fusec", *sys.argv[1:]])
