"""When the demo is loaded: before the server starts, or behind it if the model must be fetched."""

import logging
import threading
import time
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection

from qa.accounts.first_login import demo_admin
from qa.accounts.models import User
from scoring.judges.local.model import (
    ModelUnavailableError,
    fetch_model,
    has_model,
    unload_model,
)

logger = logging.getLogger(__name__)


def is_loading() -> bool:
    return settings.CALLQA_DEMO and _marker().exists()


def wait_until_loaded() -> None:
    """A worker would otherwise take calls from under the steps that build on them."""
    while is_loading():
        time.sleep(0.5)


def fill_demo() -> None:
    if is_loading():  # An earlier start was stopped half way.
        call_command("flush", interactive=False, verbosity=0)
    if User.objects.exists():
        return
    _marker().touch()
    admin = demo_admin()
    if has_model():
        _load(admin)
    else:
        threading.Thread(target=_fetch_and_load, args=[admin], daemon=True).start()


def _fetch_and_load(admin: User) -> None:
    try:
        fetch_model()
    except ModelUnavailableError as error:
        logger.warning("%s The demo's calls are partly checked until then.", error)
    _load(admin)
    connection.close()


def _load(admin: User) -> None:
    from qa.demo.load import load_demo

    load_demo(admin)
    unload_model()  # From here on it is the worker that scores.
    _marker().unlink()


def _marker() -> Path:
    return Path(settings.CALLQA_DATA_DIR) / "loading"
