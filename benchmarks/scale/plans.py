"""What each page costs, in terms that a busy machine does not change.

Every SELECT is run again under EXPLAIN ANALYZE, to find the step that looks at the most rows.
"""

import time
from collections.abc import Iterator
from typing import Any

from django.db import connection
from django.test.utils import CaptureQueriesContext

from benchmarks.scale.server import logged_in_client
from benchmarks.scale.visits import ADDRESSES, review_two_calls

REPEATS = 5


def measure() -> None:
    client = logged_in_client()
    costs: dict[str, list[tuple[float, list[str]]]] = {}

    def send(
        name: str, address: str, form: dict[str, str] | None, headers: dict[str, str]
    ) -> tuple[str, Any]:
        start = time.process_time()
        with CaptureQueriesContext(connection) as queries:
            response = client.post(address, form, headers=headers) if form else client.get(address)
        assert response.status_code == 200, f"{address} answered {response.status_code}"
        cost = (time.process_time() - start, [str(query["sql"]) for query in queries])
        costs.setdefault(address if name in ADDRESSES else name, []).append(cost)
        return response.text, response.headers

    for _ in range(REPEATS):
        review_two_calls(send)
        for name, addresses in ADDRESSES.items():
            for address in addresses:
                send(name, address, None, {})

    print(f"{'Page':<52}Queries  Python ms  SQL ms  Most rows looked at")
    for name, taken in costs.items():
        python_s, statements = min(taken)
        plans = [_plan(sql) for sql in statements if sql.startswith(("SELECT", "(", "WITH"))]
        sql_ms = sum(plan["Planning Time"] + plan["Execution Time"] for plan in plans)
        rows, step = max(scan for plan in plans for scan in _scans(plan["Plan"]))
        print(
            f"{name:<52}{len(statements):>7}{python_s * 1000:>11.1f}{sql_ms:>8.1f}  "
            f"{rows:,.0f} in {step}"
        )


def _plan(sql: str) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(f"EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) {sql}")
        return cursor.fetchone()[0][0]


def _scans(node: dict[str, Any]) -> Iterator[tuple[float, str]]:
    if source := node.get("Index Name") or node.get("Relation Name"):
        rows = node["Actual Rows"] + node.get("Rows Removed by Filter", 0)
        yield rows * node["Actual Loops"], f"{node['Node Type']} of {source}"
    for child in node.get("Plans", ()):
        yield from _scans(child)
