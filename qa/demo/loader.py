"""The process that loads the demo behind the server, and the file that says how far it is.

The file is there until the demo is whole, and locked for as long as the loader lives.
"""

import atexit
import fcntl
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from django.conf import settings
from django.core.management import call_command

from qa.accounts.first_login import demo_admin
from qa.accounts.models import User
from qa.hosting.children import start_module


def demo_state() -> Literal["loaded", "loading", "failed"]:
    try:
        with marker().open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return "loaded"
    except BlockingIOError:
        return "loading"
    return "failed" if marker().exists() else "loaded"


def wait_for_loader() -> None:
    """A worker would otherwise take calls from under the steps that build on them."""
    with suppress(FileNotFoundError), marker().open() as file:
        fcntl.flock(file, fcntl.LOCK_SH)


def fill_demo(say: Callable[[str], None]) -> None:
    wait_for_loader()  # That of a server which was killed.
    if demo_state() == "failed":
        call_command("flush", interactive=False, verbosity=0)
    if User.objects.exists():
        return
    say("Loading the demo. Its pages fill as it goes.")
    with marker().open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        demo_admin()
        # In a process of its own, or the server would keep the memory that the model took.
        loader = start_module("qa.demo", pass_fds=[file.fileno()])
    atexit.register(loader.kill)
    threading.Thread(target=loader.wait, daemon=True).start()  # Or it would stay a zombie.


def marker() -> Path:
    return Path(settings.CALLQA_DATA_DIR) / "loading"
