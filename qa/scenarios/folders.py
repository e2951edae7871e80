"""The suite as a folder for Git: a file for each scenario, and their states in suite.json."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from django.db import transaction
from pydantic import AwareDatetime, TypeAdapter, ValidationError, model_validator

from qa.accounts.services import record_event
from qa.agents.models import Agent
from qa.scenarios.edits import create_scenario, edit_scenario
from qa.scenarios.lifecycle import move, protect_if_stable
from qa.scenarios.models import AgentUnderTest, Scenario, ScenarioVersion
from qa.scenarios.runs import store_runs
from qa.scenarios.trials import play
from qa.scenarios.under_test import load
from scoring.errors import InputError, explain
from scoring.scenarios.document import read_text
from scoring.scenarios.files import scenarios_by_path
from scoring.scenarios.runner import interleave
from scoring.scenarios.stability import STABILITY_RUNS
from scoring.section import Section, Slug
from scoring.storable import Text

State = Scenario.State

MANIFEST = "suite.json"
INACTIVE = ".inactive"
"""Drafts and retired scenarios. Running a folder skips what is hidden."""


class SuiteEntry(Section):
    """What a scenario's own file does not say."""

    state: Scenario.State
    origin: Scenario.Origin = Scenario.Origin.WRITTEN
    criterion: Slug | None = None
    quarantine_reason: Text = ""
    quarantined_until: AwareDatetime | None = None

    @model_validator(mode="after")
    def _quarantine_is_explained(self) -> "SuiteEntry":
        if self.state == State.QUARANTINED and not (
            self.quarantine_reason and self.quarantined_until
        ):
            raise ValueError("a quarantine needs quarantine_reason and quarantined_until")
        return self


_STANDINGS = TypeAdapter(dict[str, SuiteEntry])


@transaction.atomic
def import_scenarios(
    *, agent: Agent, paths: Sequence[Path], state: str = State.PROTECTED
) -> dict[Scenario, str]:
    """Store every file or none. Says of each whether it was added, updated or unchanged.

    A new scenario takes the state in suite.json, else `state`. A known one keeps its own.
    """
    hidden = [path / INACTIVE for path in paths if (path / INACTIVE).is_dir()]
    files = scenarios_by_path(*paths, *hidden)
    if not files:
        raise InputError(f"No scenario files (*.yaml) in {', '.join(map(str, paths))}")
    standings = {name: item for path in paths for name, item in _standings(path).items()}
    known = {scenario.name: scenario for scenario in agent.scenarios.all()}
    results = {}
    for path, document in files.items():
        text = read_text(path)
        try:
            if scenario := known.get(document.name):
                results[scenario] = _update(scenario, text)
            else:
                standing = standings.get(document.name) or SuiteEntry(state=State(state))
                results[_add(agent, text, standing)] = "added"
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
    return results


def sort_by_baseline(*, scenarios: Sequence[Scenario], baseline: AgentUnderTest) -> None:
    """Run the stability check on drafts: the steady become protected, and the failing open."""
    by_name = {scenario.name: scenario for scenario in scenarios}
    documents = [scenario.document for scenario in scenarios]
    runs = play(baseline.agent, interleave(documents, {"baseline": load(baseline)}, STABILITY_RUNS))
    failures = Counter(run.scenario for run in runs if run.status == "failed")
    with transaction.atomic():
        store_runs(under_test=baseline, runs=[(by_name[run.scenario], run) for run in runs])
        for scenario in scenarios:
            protected = protect_if_stable(scenario=scenario, baseline=baseline, user=None)
            if not protected and (failed := failures[scenario.name]):
                reason = f"{baseline} failed {failed} of {STABILITY_RUNS} runs."
                move(scenario, State.OPEN, None, reason)


def export_scenarios(*, agent: Agent, folder: Path) -> list[Scenario]:
    """Bring a folder up to date. A file with edits that were never imported stops it."""
    scenarios = list(agent.scenarios.shareable())
    present = scenarios_by_path(*filter(Path.is_dir, (folder, folder / INACTIVE)))
    homes = {document.name: path for path, document in present.items()}
    # A file that is named for one scenario and holds another cannot be the home of both.
    reserved = {_place(folder, item, None) for item in scenarios}
    kept = {name: path for name, path in homes.items() if path not in reserved}
    files = {_place(folder, item, kept.get(item.name)): item.text for item in scenarios}

    versions = ScenarioVersion.objects.filter(scenario__in=scenarios)
    stored = set(versions.values_list("text", flat=True))
    ours = {path for path in present if read_text(path) in stored}
    named = {homes[item.name] for item in scenarios if item.name in homes}
    if edited := sorted((named | set(filter(Path.exists, files))) - ours):
        raise InputError(
            f"{edited[0]} has changes that are not stored, so nothing was written. "
            "Import it first, or move it away."
        )
    standings = {scenario.name: _standing(scenario) for scenario in scenarios}
    manifest = _STANDINGS.dump_json(standings, indent=2, exclude_defaults=True).decode()
    try:
        for path, text in (files | {folder / MANIFEST: f"{manifest}\n"}).items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8", newline="\n")
        for renamed in ours - files.keys():
            renamed.unlink()
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}") from error
    record_event(user=None, action="scenarios.exported", subject=agent.slug, count=len(scenarios))
    return scenarios


def _place(folder: Path, scenario: Scenario, home: Path | None) -> Path:
    """A file stays in the subfolder that its owner put it in."""
    if scenario.state in (State.DRAFT, State.RETIRED):
        return folder / INACTIVE / f"{scenario.name}.yaml"
    return home if home and home.parent.name != INACTIVE else folder / f"{scenario.name}.yaml"


def _standing(scenario: Scenario) -> SuiteEntry:
    fields = {name: getattr(scenario, name) for name in SuiteEntry.model_fields}
    return SuiteEntry.model_validate(fields | {"criterion": scenario.criterion or None})


def _standings(path: Path) -> dict[str, SuiteEntry]:
    manifest = (path if path.is_dir() else path.parent) / MANIFEST
    try:
        return _STANDINGS.validate_json(read_text(manifest)) if manifest.exists() else {}
    except ValidationError as error:
        raise InputError(f"{manifest}: {explain(error)}") from error


def _add(agent: Agent, text: str, standing: SuiteEntry) -> Scenario:
    scenario = create_scenario(agent=agent, text=text, origin=standing.origin, user=None)
    if standing.criterion:
        scenario.criterion = standing.criterion
        scenario.save(update_fields=["criterion"])
    if standing.state != State.DRAFT:
        scenario.quarantined_until = standing.quarantined_until
        move(scenario, standing.state, None, standing.quarantine_reason or "Imported.")
    return scenario


def _update(scenario: Scenario, text: str) -> str:
    if text == scenario.text:
        return "unchanged"
    # A file is outside the server already, but it cannot clear a draft that nobody has read.
    edit_scenario(scenario=scenario, text=text, user=None, approve=not scenario.awaits_approval)
    return "updated"
