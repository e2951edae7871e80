"""Keeping runs, whoever played them."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from django.db.models import F, QuerySet
from django.utils import timezone
from pydantic_core import PydanticSerializationError

from qa.calls.bulk import copy_records, json_text, reserve_ids
from qa.scenarios.models import AgentUnderTest, Run, Scenario, Trial
from scoring.scenarios import run as plain
from scoring.storable import storable


def store_runs(
    *,
    under_test: AgentUnderTest,
    runs: Iterable[tuple[Scenario, plain.Run]],
    trial: Trial | None = None,
) -> list[Run]:
    runs, now = list(runs), timezone.now()
    ids = reserve_ids(Run, len(runs))
    copy_records(
        Run,
        (
            {
                "id": pk,
                "scenario_id": scenario.pk,
                "under_test_id": under_test.pk,
                "trial_id": trial and trial.pk,
                "fingerprint": run.scenario_fingerprint,
                "status": run.status,
                "score": run.scorecard.score if run.scorecard else None,
                "result": _as_json(run),
                "created_at": now,
            }
            for pk, (scenario, run) in zip(ids, runs, strict=True)
        ),
    )
    return list(Run.objects.filter(pk__in=ids).defer("result").order_by("pk"))


def by_played_name(scenarios: Iterable[Scenario], more: Sequence[str] = ()) -> dict[str, Scenario]:
    """Each by its own name, and by those of its variations."""
    return {it.name: row for row in scenarios for it in row.document.with_variations(more)}


def _as_json(run: plain.Run) -> str:
    # Cleaning every value takes longer than playing the run, and hardly any run needs it.
    with suppress(PydanticSerializationError):
        if "\\u0000" not in (text := run.model_dump_json()):
            return text
    return json_text(storable(run.model_dump()))


def current_runs() -> QuerySet[Run]:
    """Runs of each scenario as it now reads. An edit leaves the earlier ones as history."""
    return Run.objects.filter(fingerprint=F("scenario__fingerprint"))
