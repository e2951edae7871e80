"""Filling the database, which is also the measure of import and of scoring."""

import os
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psutil
from django.conf import settings
from django.core.management import call_command
from django.db import connection

from benchmarks.scale.calls import write_calls
from qa.accounts.models import Role, User
from qa.agents.services import get_agent
from qa.calls.models import Call
from qa.calls.scoring import score_due_calls
from qa.calls.search import search
from qa.insights.totals import count_all_changes
from qa.management.progress import progress_bar
from qa.meaning.index import index_batch
from qa.reviews.audits import Answer, audited_criteria, submit_audit
from qa.reviews.models import Audit

AUDITS = 1000
"""Some two months of one reviewer's audits. People, not the number of calls, set this."""


def import_calls(count: int, copies: int) -> None:
    if stored := Call.objects.count():
        print(f"Reusing {stored:,} calls")
        if stored not in (count, count * copies):
            sys.exit(f"That folder does not hold {count:,} calls. Give --calls, or another folder.")
        return
    path = settings.CALLQA_DATA_DIR.parent / "calls.jsonl"
    print(f"Writing {count:,} calls…", file=sys.stderr)
    write_calls(path, count)
    with _timed("Import", count):
        call_command("import_calls", path, "--no-wait", stdout=sys.stderr)
    print(f"Import: peak memory {_peak_memory_mib():.0f} MiB")
    path.unlink()
    assert Call.objects.count() == count
    assert search(Call.objects.all(), "thermostat or water").exists()


def score_calls() -> None:
    agent = get_agent("default")
    waiting = agent.calls.filter(status=Call.Status.PENDING)
    score_due_calls(agent=agent, bulk=True)  # Loads the judge, as a running worker has.
    if not (count := waiting.count()):
        return
    with _timed("Scoring", count), progress_bar("Scoring", count) as bar:
        while scored := score_due_calls(agent=agent, bulk=True):
            bar.update(scored)
    if waiting.exists():
        sys.exit("An interrupted run still holds some calls. Run this again in a minute.")


def settle() -> None:
    """What the worker, the reviewers and autovacuum would have done by the time anyone looks."""
    agent = get_agent("default")
    auditor, _ = User.objects.get_or_create(username="constructed", role=Role.REVIEWER)
    criteria = audited_criteria(agent.current_rubric().rubric)
    drawn = agent.calls.filter(drawn_for_audit=True)
    wanted = max(min(AUDITS, drawn.count() // 2) - Audit.objects.count(), 0)
    for call in drawn.filter(audits_due__gt=0, audits=None).order_by("pk")[:wanted]:
        answers = {
            name: Answer(label="fail" if name in call.criteria else "pass") for name in criteria
        }
        submit_audit(call=call, reviewer=auditor, answers=answers)
    count_all_changes(agent)
    while index_batch(agent.pk):
        pass
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")


@contextmanager
def _timed(name: str, count: int) -> Iterator[None]:
    backend = psutil.Process(connection.connection.info.backend_pid)

    def clocks() -> tuple[float, float, float]:
        return time.perf_counter(), sum(os.times()[:4]), sum(backend.cpu_times()[:2])

    before = clocks()
    yield
    wall, python, postgres = (now - then for now, then in zip(clocks(), before, strict=True))
    print(
        f"{name}: {count / wall:,.0f} calls/s, or {count / (python + postgres):,.0f} a second of "
        f"processor time ({python / count * 1000:.2f} ms a call in Python, "
        f"{postgres / count * 1000:.2f} ms in PostgreSQL)"
    )


def _peak_memory_mib() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)
