"""Time the calibration pages on a large installation, in a scratch database.

    python -m benchmarks.calibration_page --calls 1000000 --audited 3000

A hundred constructed calls are scored, audited and reviewed through the real services, and then
copied in SQL. One call in ten is drawn for audit; the draws beyond --audited still wait.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Iterable
from datetime import UTC, datetime

import django
from django.apps import apps
from django.db import connection

from scoring.figures import text_table

SEEDS = 100
STRIDE = 10_000
"""Copy number `k` of a row has its id, and every id that it points to, raised by k * STRIDE."""
SCORED = ("calls.Call", "calls.Scorecard", "calls.Deduction")
AUDITED = ("gold.GoldCall", "gold.GoldLabel", "reviews.Audit", "reviews.Mark", "reviews.Review")
PAGES = ("", "criteria/invented_price/", "acceptance/", "labels/", "adjudication/", "planted/")


def seed() -> None:
    from qa.accounts.models import Role, User
    from qa.agents.services import get_agent
    from qa.calls.scoring import score_all_due
    from qa.calls.storing import store_calls
    from qa.demo.calls import sample_calls
    from qa.demo.reviews import construct_reviews
    from qa.demo.state import Demo

    admin, agent = User.objects.create_user("admin", role=Role.ADMIN), get_agent("default")
    calls = {item.call.id: item for item in sample_calls(SEEDS, datetime.now(UTC))}
    store_calls(agent=agent, calls=[item.call for item in calls.values()], draw=lambda: 0)
    score_all_due(agent)
    construct_reviews(Demo(admin, admin, agent, datetime.max.replace(tzinfo=UTC), calls, {}))


def copy(label: str, numbers: Iterable[int], **changes: str) -> None:
    model = apps.get_model(label)
    values = {}
    for field in model._meta.concrete_fields:
        if not field.generated:
            target = field.related_model._meta.label if field.related_model else None
            is_id = field.primary_key or target in (*SCORED, *AUDITED)
            values[field.column] = f'"{field.column}"' + (f" + k * {STRIDE}" if is_id else "")
    values |= changes
    columns, table = ", ".join(f'"{name}"' for name in values), model._meta.db_table
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} ({columns}) SELECT {', '.join(values.values())}"
            f" FROM {table}, unnest(%s::bigint[]) AS k",
            [list(numbers)],
        )


def multiply(calls: int, audited: int) -> None:
    every, labelled = range(1, calls // SEEDS), range(10, 10 * (audited // SEEDS), 10)
    with connection.cursor() as cursor:
        # The copies are consistent by construction, and checking each key takes minutes.
        cursor.execute("SET session_replication_role = replica")
        copy(
            "calls.Call",
            every,
            external_id="external_id || '-' || k",
            drawn_for_audit="mod(k, 10) = 0",
            audits_due=f"(mod(k, 10) = 0 AND k >= {labelled.stop})::int",
            review_state=f"CASE WHEN mod(k, 10) = 0 AND k < {labelled.stop}"
            " THEN 'reviewed' ELSE 'unreviewed' END",
        )
        copy("calls.Scorecard", every, verdict="NULL")
        copy("calls.Deduction", every)
        for label in AUDITED:
            copy(label, labelled)
        cursor.execute("RESET session_replication_role")
        cursor.execute("VACUUM ANALYZE")


def time_pages(repeats: int) -> str:
    from django.test import Client

    from qa.accounts.models import User
    from qa.gold.figure_cache import measured_at

    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.get())

    def percentiles(address: str, *, afresh: bool) -> str:
        times = []
        for _ in range(repeats + 1):
            if afresh:
                measured_at.cache_clear()
            start = time.perf_counter()
            if (status := client.get(address).status_code) != 200:
                raise SystemExit(f"{address} answered {status}.")
            times.append(1000 * (time.perf_counter() - start))
        del times[0]  # The first request imports SciPy and compiles the templates.
        cuts = statistics.quantiles(times, n=20)
        return f"{cuts[9]:.0f} / {cuts[18]:.0f}"

    rows = [
        [address, percentiles(address, afresh=False), percentiles(address, afresh=True)]
        for address in (f"/calibration/{page}" for page in PAGES)
    ]
    return text_table(["Page", "Median / p95 (ms)", "After a new label"], rows, markdown=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--calls", type=int, default=10_000)
    parser.add_argument("--audited", type=int, default=1_000)
    parser.add_argument("--repeats", type=int, default=40)
    options = parser.parse_args()
    if not SEEDS <= options.audited <= options.calls // 10:
        parser.error(f"--audited runs from {SEEDS} to a tenth of --calls.")

    with tempfile.TemporaryDirectory(prefix="callqa-benchmark-") as scratch:
        for name in (
            "DATABASE_URL",
            "CELERY_BROKER_URL",
            "ANTHROPIC_API_KEY",
            "CALLQA_JUDGE_MODEL",
        ):
            os.environ.pop(name, None)
        os.environ.update(CALLQA_DATA_DIR=scratch, DJANGO_SETTINGS_MODULE="qa.settings")
        django.setup()
        from qa.hosting.database import open_database

        with open_database():
            seed()
            multiply(options.calls, options.audited)
            print(time_pages(options.repeats))


if __name__ == "__main__":
    main()
