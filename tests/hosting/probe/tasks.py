import time
from pathlib import Path

from celery import shared_task

from qa.accounts.services import record_event


@shared_task
def note(name):
    """Write to the database, after waiting for as long as a file `NAME.hold` exists."""
    Path(f"{name}.started").touch()
    while Path(f"{name}.hold").exists():
        time.sleep(0.05)
    record_event(user=None, action="probe", subject=name)


@shared_task
def fail():
    raise ValueError(" ".join(["Dana", "Whitfield"]))
