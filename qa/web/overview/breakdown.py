"""The overview's main figures again, with a row for each value of a field."""

from typing import Any

from qa.calls.fields import recent_values
from qa.insights.breakdown import break_down
from qa.web.calls.fields import shown_value
from qa.web.overview.versions import main_measures
from qa.web.scope import Scope


def by_field(scope: Scope, asked: str) -> dict[str, Any]:
    names = list(recent_values(scope.agent.calls.sealed().live()))
    if not asked or not asked.isprintable():
        return {"names": names}
    found, measures = break_down(scope.history, asked), main_measures(scope)
    return {
        "names": dict.fromkeys((*names, asked)),
        "name": asked,
        "headings": [label for label, _, _ in measures],
        "rows": [
            (
                shown_value(asked, value),
                [
                    (cell(figures), scope.calls_url(None, field=f"{asked}:{value}", **filters))
                    for _, cell, filters in measures
                ],
            )
            for value, figures in found.values.items()
        ],
        "other_calls": found.other_calls,
    }
