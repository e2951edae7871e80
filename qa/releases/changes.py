"""A change of prompt made in the browser: what gating it would take, and sending it to the gate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from django.db import transaction

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.agents.judges import agent_model, current_judge
from qa.releases.candidates import propose
from qa.releases.gate_runs import current_baseline, make_plan, open_gate_run, suite_of
from qa.releases.models import GateRun
from qa.releases.runner import queue_gate_run
from qa.scenarios.models import AgentUnderTest
from qa.scenarios.under_test import derive, load
from scoring.errors import InputError
from scoring.gate.assessment import assess
from scoring.gate.estimate import asked_models, estimate_usd
from scoring.gate.plan import Party
from scoring.gate.rounds import Runner
from scoring.scenarios.agents.files import with_text
from scoring.scenarios.agents.spec import AgentFile
from scoring.scenarios.callers import NEEDS_MODEL
from scoring.vendors.prompts import same_prompt


@dataclass(frozen=True)
class Estimate:
    """Of the first round. Later ones go only to scenarios that it leaves in doubt."""

    scenarios: int
    runs: int
    is_paid: bool
    cost_usd: float | None
    """None if a model's price is not known."""
    limit_usd: float


@dataclass(frozen=True)
class Change:
    base: AgentUnderTest
    """The version whose code, model and tools it keeps."""
    name: str
    prompt: str
    rules: str
    hypothesis: str = ""
    records_only: bool = False
    variations: Sequence[str] = ()

    @cached_property
    def baseline(self) -> AgentUnderTest:
        return current_baseline(self.base.agent)

    @cached_property
    def file(self) -> AgentFile:
        prompt, rules = _text(self.prompt, self.base.prompt), _text(self.rules, self.base.rules)
        file = replace(with_text(load(self.base), prompt=prompt, rules=rules), name=self.name)
        if file.identity == self.baseline.identity:
            raise InputError(f"This is the same as the baseline, {self.baseline}. Change the text.")
        return file

    def estimate(self) -> Estimate:
        """Nothing is stored, and no model is asked."""
        agent, rubric_version = self.base.agent, self.base.agent.current_rubric()
        judge = None if self.records_only else current_judge(agent, rubric_version)
        files = {"baseline": load(self.baseline), "candidate": self.file}
        parties: dict[Party, AgentUnderTest] = {"baseline": self.baseline, "candidate": self.base}
        plan = make_plan(parties, suite_of(agent), rubric_version, judge, self.variations)
        if not plan.protected:
            raise InputError("No scenario is protected yet, so there is nothing to compare on.")
        for each in plan.protected if plan.plain_caller else ():
            if each.conversation and each.conversation.needs_model:
                raise InputError(NEEDS_MODEL.format(each.name))
        limit = float(agent.daily_spend_limit_usd)
        runner = Runner(
            plan,
            files,
            rubric_version.rubric,
            judge.build() if judge else None,
            limit,
            agent_model(agent),
        )
        models, (_, slots) = asked_models(runner), assess(plan, {}, runner.rubric)
        if obstacle := next(filter(None, (model.obstacle for model in models)), ""):
            raise InputError(obstacle)
        cost = estimate_usd(runner, slots) if all(model.is_priced for model in models) else None
        return Estimate(len(plan.scenarios), len(slots), bool(models), cost, limit)


@transaction.atomic
def gate_change(*, change: Change, user: User) -> GateRun:
    """The same text again finds its gate run, with the runs and any verdict that it has."""
    require_role(user, Role.REVIEWER)
    file = change.file
    under_test = derive(base=change.base, name=change.name, prompt=file.prompt, rules=file.rules)
    gate_run = open_gate_run(
        candidate=propose(under_test=under_test, hypothesis=change.hypothesis, user=user),
        records_only=change.records_only,
        variations=change.variations,
        user=user,
    )
    queue_gate_run(gate_run=gate_run, user=user)
    record_event(user=user, action="gate.started", subject=str(gate_run))
    return gate_run


def _text(typed: str, stored: str) -> str:
    """A browser changes line ends, which must not make a new version."""
    return stored if same_prompt(typed, stored) else typed.replace("\r\n", "\n")
