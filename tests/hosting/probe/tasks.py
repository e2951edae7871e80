import time
from pathlib import Path

from qa.accounts.services import record_event
from qa.jobs.kinds import job


@job("Note", "live")
def note(attempt, name):
    """Write to the database, after waiting for as long as a file `NAME.hold` exists."""
    Path(f"{name}.started").touch()
    while Path(f"{name}.hold").exists():
        time.sleep(0.05)
    with attempt.finish():
        record_event(user=None, action="probe", subject=name)


@job("Fail", "live")
def fail(attempt):
    raise ValueError(" ".join(["Dana", "Whitfield"]))
