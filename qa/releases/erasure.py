"""Taking out of gate runs the texts that a scenario sheds when its call is erased."""

from qa.releases.models import GateRun
from qa.scenarios.models import Scenario
from scoring.scenarios import scenario as plain

_GROUPS = ("protected", "targets", "quarantined")


def forget_earlier_texts(*, scenario: Scenario) -> None:
    """A gate run that played any but the last approved text keeps only its figures for it."""
    kept = None if scenario.awaits_approval else scenario.document
    gate_runs = scenario.agent.gate_runs.select_for_update(no_key=True)
    for pk, ids in gate_runs.values_list("pk", "scenario_ids"):
        for name in (name for name, known in ids.items() if known == scenario.pk):
            _forget(GateRun.objects.get(pk=pk), name, kept)


def _forget(gate_run: GateRun, name: str, kept: plain.Scenario | None) -> None:
    plan = gate_run.plan
    played = plan.scenarios.get(name)
    if played is None or (kept and played in kept.with_variations(plan.variations)):
        return
    rest = {
        group: tuple(each for each in getattr(plan, group) if each.name != name)
        for group in _GROUPS
    }
    gate_run.plan_data = plan.model_copy(update=rest).to_json()
    # It no longer makes the comparison that its key stood for, so it must never be found again.
    gate_run.key = f"erased-{gate_run.pk}"
    if report := gate_run.report_data:
        report["evidence"] = [each for each in report["evidence"] if each["scenario"] != name]
    gate_run.save(update_fields=["plan_data", "key", "report_data"])
    gate_run.entries.filter(scenario=name).delete()
