"""Starting another process of this same installation."""

import os
import subprocess
import sys
from typing import Any


def start_module(*arguments: str, **options: Any) -> "subprocess.Popen[bytes]":
    """`python -m`, with exactly our own import path, whatever the current folder holds."""
    # glibc would otherwise keep a heap for each of its many threads.
    environment = {"MALLOC_ARENA_MAX": "2", **os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    return subprocess.Popen([sys.executable, "-P", "-m", *arguments], env=environment, **options)
