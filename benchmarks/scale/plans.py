"""What each page costs, in terms that a busy machine does not change.

Every SELECT is run again under EXPLAIN ANALYZE, to find the step that looks at the most rows.
"""

import time
from collections.abc import Iterator
from typing import Any

from django.db import connection

from benchmarks.scale.server import logged_in_client
from benchmarks.scale.visits import ADDRESSES, review_two_calls

REPEATS = 5
Statement = tuple[str, Any]


def measure() -> None:
    client = logged_in_client()
    costs: dict[str, list[tuple[float, list[Statement]]]] = {}

    def send(
        name: str, address: str, form: dict[str, str] | None, headers: dict[str, str]
    ) -> tuple[str, Any]:
        queries: list[Statement] = []

        def note(execute: Any, sql: str, values: Any, *others: Any) -> Any:
            queries.append((sql, values))
            return execute(sql, values, *others)

        start = time.process_time()
        with connection.execute_wrapper(note):
            response = client.post(address, form, headers=headers) if form else client.get(address)
        assert response.status_code == 200, f"{address} answered {response.status_code}"
        cost = (time.process_time() - start, queries)
        costs.setdefault(address if name in ADDRESSES else name, []).append(cost)
        return response.text, response.headers

    for _ in range(REPEATS):
        review_two_calls(send)
        for name, addresses in ADDRESSES.items():
            for address in addresses:
                send(name, address, None, {})

    print(f"{'Page':<52}Queries  Python ms  SQL ms  Most rows looked at")
    for name, taken in costs.items():
        python_s, statements = min(taken, key=lambda cost: cost[0])
        plans = [_plan(*each) for each in statements if each[0].startswith(("SELECT", "(", "WITH"))]
        sql_ms = sum(plan["Planning Time"] + plan["Execution Time"] for plan in plans)
        rows, step = max(scan for plan in plans for scan in _scans(plan["Plan"]))
        print(
            f"{name:<52}{len(statements):>7}{python_s * 1000:>11.1f}{sql_ms:>8.1f}  "
            f"{rows:,.0f} in {step}"
        )


def _plan(sql: str, values: Any) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(f"EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) {sql}", values)
        return cursor.fetchone()[0][0]


def _scans(node: dict[str, Any]) -> Iterator[tuple[float, str]]:
    if source := node.get("Index Name") or node.get("Relation Name"):
        rows = node["Actual Rows"] + node.get("Rows Removed by Filter", 0)
        yield rows * node["Actual Loops"], f"{node['Node Type']} of {source}"
    for child in node.get("Plans", ()):
        yield from _scans(child)
