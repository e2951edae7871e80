"""When the demo is loaded: before the server starts, or behind it if the model must be fetched."""

import atexit
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from django.conf import settings
from django.core.management import call_command

from qa.accounts.first_login import demo_admin
from qa.accounts.models import User
from scoring.judges.local.model import SENTENCE_MODEL


def is_loading() -> bool:
    return settings.CALLQA_DEMO and marker().exists()


def wait_until_loaded() -> None:
    """A worker would otherwise take calls from under the steps that build on them."""
    while is_loading():
        time.sleep(0.5)


def fill_demo(say: Callable[[str], None]) -> None:
    if is_loading():  # An earlier start was stopped half way.
        call_command("flush", interactive=False, verbosity=0)
    if User.objects.exists():
        return
    say("Loading the demo…")
    marker().touch()
    demo_admin()
    is_quick = SENTENCE_MODEL.is_fetched
    # In a process of its own, or the server would keep the memory that the model took.
    loader = subprocess.Popen(
        [sys.executable, "-P", "-m", "qa.demo"],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
    )
    atexit.register(loader.kill)
    if is_quick and loader.wait():
        raise subprocess.CalledProcessError(loader.returncode, "Loading the demo")


def marker() -> Path:
    return Path(settings.CALLQA_DATA_DIR) / "loading"
