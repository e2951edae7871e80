"""What each index on calls saves, in pages read, which a busy machine does not change.

The rows are constructed in SQL and rolled back. An index earns its place if some query of the
product reads `WORTH` times as many pages without it.
"""

import json
import sys
from datetime import UTC, datetime
from types import SimpleNamespace
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet
from django.http import QueryDict

from qa.accounts.models import Role, User
from qa.agents.services import get_agent
from qa.calls.filters import CallFilter
from qa.calls.models import Call, SearchText
from qa.calls.search import calls_from
from qa.hosting.database import open_database
from scoring.figures import text_table

ROWS, WORTH = 500_000, 5
# A twentieth are capped, a tenth are drawn for audit, and people have decided some 4,000.
FILL = """
INSERT INTO calls_call (
    agent_id, external_id, kind, arrived_at, agent_version, caller, records_tool_calls,
    transcript_fingerprint, details, instructions_id, tools_id, scorecard_id, status, score,
    standing_score, band, standing_band, intent, outcome, criteria, standing_criteria, caps,
    standing_caps, audit_probability, drawn_for_audit, audits_due, review_state, decided_at,
    confirmed_criteria
)
SELECT %(agent)s, 'row-' || n, 'live', now() - (%(rows)s - n) * interval '2 minutes',
    'v' || n * 20 / %(rows)s, '+1512' || 1000000 + n %% 90000, true, '', '{}', 1, 2, n, 'scored',
    score, score, band, band, 'booking', 'booked', criteria, criteria, caps, caps, 0.1, n %% 10 = 1,
    (n %% 10 = 1 AND NOT audited)::int, CASE WHEN decided THEN 'reviewed' ELSE 'unreviewed' END,
    CASE WHEN decided OR audited THEN now() END, CASE WHEN decided THEN criteria ELSE '{}' END
FROM generate_series(1, %(rows)s) AS n, LATERAL (
    SELECT n %% 20 = 0 AS capped, n %% (%(rows)s / 2000) = 0 AS decided,
        n %% 10 = 1 AND n < 20000 AS audited
) AS drawn, LATERAL (
    SELECT CASE WHEN capped THEN 40 ELSE 80 + n %% 199 / 10.0 END AS score,
        CASE WHEN capped THEN 'failed' ELSE 'good' END AS band,
        CASE WHEN capped THEN '{wrong_write}' WHEN n %% 3 = 0 THEN '{slow_turn}' ELSE '{}'
        END::text[] AS criteria,
        CASE WHEN capped THEN '{wrong_write}' ELSE '{}' END::text[] AS caps
) AS scored
"""
FILL_FIELDS = """
INSERT INTO calls_searchtext (call_id, words, fields)
SELECT id, '', jsonb_build_object('clinic', (id % 40)::text, 'customer', (id % 90000)::text)
FROM calls_call ON CONFLICT DO NOTHING
"""
# Mostly what few calls match, since a common value is found among the newest calls anyway.
LISTS = (
    *("", "version=v1", "order=lowest", "order=standing_lowest", "band=poor", "status=incomplete"),
    *("outcome=lead", "intent=cancel", "criterion=loop", "standing_criterion=loop"),
    *("cap=missed_emergency", "confirmed=loop", "rejected=loop", "kind=challenge"),
    *("review=flagged", "review=reviewed", "review=audited"),
)


@open_database()
def measure() -> None:
    agent = get_agent("default")
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(FILL, {"agent": agent.pk, "rows": ROWS})
        cursor.execute(FILL_FIELDS)
        cursor.execute("ANALYZE calls_call, calls_searchtext")
        queries = _queries(agent.calls.all())
        plans = {name: _plan(query) for name, query in queries.items()}
        rows = []
        for index in (*Call._meta.indexes, *SearchText._meta.indexes):
            served = [name for name, plan in plans.items() if f'"{index.name}"' in json.dumps(plan)]
            before = transaction.savepoint()
            cursor.execute(f"DROP INDEX {index.name}")
            costs = [(name, _pages(plans[name]), _pages(_plan(queries[name]))) for name in served]
            transaction.savepoint_rollback(before)
            rows.append([index.name, *max(costs, key=lambda c: c[2] / c[1], default=("", 1, 1))])
        transaction.set_rollback(True)
    print(text_table(["Index", "Best use", "Pages read", "Without it"], rows))
    if idle := [name for name, _, pages, without in rows if without < WORTH * pages]:
        sys.exit(f"These do not earn their place: {', '.join(idle)}")


def _queries(calls: QuerySet[Call]) -> dict[str, QuerySet[Any]]:
    request = SimpleNamespace(user=User.objects.create(username="indexes", role=Role.VIEWER))
    audits, now = calls.filter(audits_due__gt=0), datetime.now(UTC)
    return {
        **{
            f"list ?{asked}": CallFilter(QueryDict(asked), calls, request=request).qs[:50]
            for asked in LISTS
        },
        "review queue": calls.filter(severity__isnull=False).order_by("severity", "-id")[:1],
        "audit queue": audits.order_by("id")[:1],
        "audits waiting": audits.values("audit_probability").order_by("audit_probability")[:1],
        "next to score": calls.filter(scoring_is_bulk=False, scoring_due_at__lte=now)[:50],
        "decided lately": calls.filter(decided_at__gt=now),
        "search for a word": SearchText.objects.filter(words="zeppelin"),
        "one customer's calls": SearchText.objects.filter(fields__contains={"customer": "7"}),
        "search for a number": calls_from("512-555-0142"),
        "erasing a caller with no number": calls.filter(caller="sip:kim@example.com"),
        "deleting a scorecard": Call.objects.filter(scorecard=-1),
        "deleting instructions": Call.objects.filter(instructions=-1),
        "deleting tools": Call.objects.filter(tools=-1),
    }


def _plan(query: QuerySet[Any]) -> dict[str, Any]:
    return json.loads(query.explain(format="json", analyze=True, buffers=True))[0]["Plan"]


def _pages(plan: dict[str, Any]) -> int:
    return max(plan["Shared Hit Blocks"] + plan["Shared Read Blocks"], 1)
