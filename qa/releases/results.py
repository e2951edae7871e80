"""A gate run's stored runs, and the verdict that the server works out from them."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from qa.agents.acceptance import AcceptanceState, judge_standing
from qa.releases.models import Entry, GateOutcome, GateRun
from qa.scenarios.models import Scenario
from qa.scenarios.runs import store_runs
from scoring.errors import InputError
from scoring.gate.assessment import assess
from scoring.gate.plan import Slot
from scoring.gate.report import Report
from scoring.scenarios.run import Run

State = GateRun.State

EMPTY_SUITE = (
    "No scenario is protected, so nothing was compared. Store some with "
    "`callqa import_scenarios FOLDER --baseline FILE`, then run the gate again."
)
TWO_CHANGES = (
    "Both the prompt and the model changed, so no difference can be put down to either. "
    "Test them one at a time."
)


class Keeper:
    """Several processes may work on one gate run: the first run stored in a slot keeps it."""

    def __init__(self, gate_run: GateRun) -> None:
        self.gate_run = gate_run
        self._read: dict[int, Run] = {}

    def wanted(self) -> list[Slot]:
        """The next round's runs. When there are none, the verdict has been stored."""
        return self.settle(problem="")

    def stop(self, problem: str) -> None:
        """Give the verdict as it stands. Opening the gate run again resumes it."""
        self.settle(problem)

    @transaction.atomic
    def keep(self, runs: Sequence[Run]) -> None:
        gate_run = self._lock()
        taken = set(gate_run.entries.values_list("scenario", "side", "number"))
        fresh = {Slot.of(run): run for run in reversed(runs) if Slot.of(run) not in taken}
        scenarios = Scenario.objects.only("pk").in_bulk(gate_run.scenario_ids.values())
        if len(scenarios) < len(set(gate_run.scenario_ids.values())):
            raise InputError("A scenario was deleted during this gate run. Start the gate again.")
        entries = []
        for side, under_test in gate_run.parties.items():
            own = [run for run in fresh.values() if run.side == side]
            if own:
                pairs = [(scenarios[gate_run.scenario_ids[run.scenario]], run) for run in own]
                for row, run in zip(
                    store_runs(under_test=under_test, runs=pairs), own, strict=True
                ):
                    self._read[row.pk] = run
                    slot = Slot.of(run)._asdict()
                    entries.append(Entry(gate_run_id=gate_run.pk, run_id=row.pk, **slot))
        Entry.objects.bulk_create(entries)
        GateRun.objects.filter(pk=gate_run.pk).update(
            cost_usd=F("cost_usd") + sum(run.usage.cost_usd for run in runs),
            unpriced=any(run.usage.unpriced for run in runs) or F("unpriced"),
            updated_at=timezone.now(),
        )

    def runs(self) -> dict[Slot, Run]:
        entries = self.gate_run.entries
        slots = {row[0]: Slot(*row[1:]) for row in entries.values_list("run", *Slot._fields)}
        if unread := slots.keys() - self._read.keys():
            for pk, result in entries.filter(run__in=unread).values_list("run", "run__result"):
                self._read[pk] = Run.model_validate(result)
        return {slot: self._read[pk] for pk, slot in slots.items()}

    def _lock(self) -> GateRun:
        changing = [
            "state",
            "verdict",
            "blocks",
            "problem",
            "cost_usd",
            "unpriced",
            "report_data",
            "standing",
        ]
        locked = GateRun.objects.select_for_update(no_key=True)
        self.gate_run.refresh_from_db(fields=changing, from_queryset=locked)
        return self.gate_run

    @transaction.atomic
    def settle(self, problem: str) -> list[Slot]:
        """Store the verdict if no run is wanted, or if there is a `problem` with making them."""
        gate_run = self._lock()
        if gate_run.blocks:
            return []
        standing = current_standing(gate_run)
        report, wanted = assess(
            gate_run.plan,
            self.runs(),
            gate_run.rubric_version.rubric,
            judge_obstacle=standing.obstacle if standing else "",
            watched=gate_run.candidate.criteria,
        )
        if wanted and not problem:
            return wanted
        gate_run.blocks = report.verdict == "block"
        is_cut_short = bool(wanted) and not gate_run.blocks
        gate_run.state = State.STOPPED if is_cut_short else State.FINISHED
        gate_run.problem = problem if is_cut_short else ""
        _store(gate_run, _in_context(report, gate_run, standing), standing)
        return []


def current_standing(gate_run: GateRun) -> AcceptanceState | None:
    judge = gate_run.judge
    return judge_standing(judge, gate_run.rubric_version.rubric) if judge else None


def is_out_of_date(gate_run: GateRun) -> bool:
    """Whether an acceptance, a waiver, a block or an override has come since its verdict."""
    if gate_run.state != State.FINISHED or gate_run.blocks:
        return False
    is_blocked = gate_run.candidate.standing_blocks().exists()
    return (gate_run.verdict == GateOutcome.BLOCK) != is_blocked or gate_run.standing != _dump(
        current_standing(gate_run)
    )


def evaluate_again(*, gate_run: GateRun) -> None:
    """Bring a verdict up to date from the stored runs. No agent is run."""
    if is_out_of_date(gate_run):
        Keeper(gate_run).stop("The judge's standing changed, and more runs are needed. Resume it.")


def _in_context(report: Report, gate_run: GateRun, standing: AcceptanceState | None) -> Report:
    """Add what the runs alone cannot tell."""
    candidate, baseline = gate_run.candidate, gate_run.baseline
    verdict, reasons, notes = report.verdict, list(report.reasons), list(report.notes)
    if not gate_run.plan.protected:
        reasons[0] = EMPTY_SUITE
    if gate_run.problem:
        reasons = [gate_run.problem, *(reasons if verdict != "pass" else ())]
        verdict = "inconclusive"
    if not gate_run.blocks and (block := candidate.standing_blocks().last()):
        sticks = (
            f"{block} blocked this candidate, and a block stays until an admin overrides it. "
            f"{block.reason}"
        )
        verdict, reasons, notes = "block", [sticks], [*reasons, *notes]
    ours = candidate.under_test
    if ours.model != baseline.model and (ours.prompt, ours.rules) != (
        baseline.prompt,
        baseline.rules,
    ):
        notes.insert(0, TWO_CHANGES)
    return report.model_copy(
        update={
            "verdict": verdict,
            "reasons": tuple(reasons),
            "notes": tuple(notes),
            "hypothesis": gate_run.hypothesis,
            "waivers": _waivers(standing),
            "cost_usd": None if gate_run.unpriced else gate_run.cost_usd,
        }
    )


def _waivers(standing: AcceptanceState | None) -> tuple[str, ...]:
    """One sentence for those that were given together."""
    groups: dict[tuple[str, str, str], list[str]] = {}
    for each in standing.waivers if standing else ():
        key = (f"{each.expires_at:%Y-%m-%d}", each.by, each.reason)
        groups.setdefault(key, []).append(each.criterion)
    return tuple(
        f"Waived until {until} by {by} ({reason}): {', '.join(criteria)}."
        for (until, by, reason), criteria in groups.items()
    )


def _store(gate_run: GateRun, report: Report, standing: AcceptanceState | None) -> None:
    gate_run.verdict, gate_run.reason = report.verdict, report.reasons[0]
    gate_run.report_data, gate_run.standing = report.model_dump(mode="json"), _dump(standing)
    gate_run.updated_at = timezone.now()
    fields = ["state", "problem", "blocks", "verdict", "reason", "report_data", "standing"]
    gate_run.save(update_fields=[*fields, "updated_at"])
    found = {
        "verdict": report.verdict,
        "reasons": list(report.reasons),
        "standing": _dump(standing),
    }
    if gate_run.evaluations.values(*found).first() != found:
        gate_run.evaluations.create(**found)


def _dump(standing: AcceptanceState | None) -> object:
    return standing.model_dump(mode="json") if standing else None
