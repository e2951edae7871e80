"""The example agents at the gate: one fix is promoted, and two candidates are blocked."""

from datetime import datetime, timedelta

from qa.agents.judges import current_judge
from qa.demo.state import Demo
from qa.gold.acceptance import waive
from qa.releases.baselines import release_candidate
from qa.releases.candidates import propose
from qa.releases.gate_runs import open_gate_run
from qa.releases.models import GateRun, Release
from qa.releases.results import evaluate_again
from qa.releases.runner import play
from scoring.gate.thresholds import ConfirmThresholds, Thresholds

# The example agents never vary, so fewer runs than usual say as much, and the demo starts sooner.
FEW_RUNS = Thresholds(confirm=ConfirmThresholds(safety_runs=3, ordinary_runs=1))
HYPOTHESES = {
    "v2": "Moving the visit that the caller describes, not the soonest, ends wrong reschedules.",
    "hasty": "Shorter turns and fewer transfers make calls quicker, at no cost to the caller.",
    "v1": "The first version asked fewer questions, so going back to it may be simpler.",
}


def gate_releases(demo: Demo) -> None:
    unchanged = _gate(demo, "v1")
    on_records = _gate(demo, "v2", HYPOTHESES["v2"], records_only=True)
    fix = _gate(demo, "v2")  # Inconclusive until the waiver.
    waive(
        judge=current_judge(demo.agent),
        criteria=None,
        reason="Relying on the local judge while labels are collected",
        days=30,
        user=demo.admin,
    )
    for gate_run in (unchanged, fix):
        evaluate_again(gate_run=gate_run)
    _backdate(
        release_candidate(gate_run=unchanged, user=demo.admin), demo.released_at["v1"], unchanged
    )
    _backdate(
        release_candidate(gate_run=fix, user=demo.admin), demo.released_at["v2"], on_records, fix
    )
    for name in ("v1", "hasty"):
        _gate(demo, name, HYPOTHESES[name])


def _gate(demo: Demo, name: str, hypothesis: str = "", *, records_only: bool = False) -> GateRun:
    under_test = demo.agent.under_test.get(name=name)
    gate_run = open_gate_run(
        candidate=propose(under_test=under_test, hypothesis=hypothesis, user=demo.admin),
        thresholds=FEW_RUNS,
        records_only=records_only,
        user=demo.admin,
    )
    play(gate_run=gate_run)
    return gate_run


def _backdate(release: Release, live_at: datetime, *gate_runs: GateRun) -> None:
    """The demo's calls say when each version went live."""
    Release.objects.filter(pk=release.pk).update(created_at=live_at)
    for gate_run in gate_runs:
        gated_at = live_at - timedelta(hours=14)
        GateRun.objects.filter(pk=gate_run.pk).update(created_at=gated_at)
        gate_run.evaluations.update(created_at=gated_at)
