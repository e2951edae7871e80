"""Candidate judge versions: making one, trying it on the gold calls, and making it current."""

from collections.abc import Collection
from typing import Any

from django.contrib.postgres.expressions import ArraySubquery
from django.db import transaction
from django.db.models import Exists, OuterRef

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.agents.judges import current_judge, judge_version
from qa.agents.models import Agent, JudgeVersion
from qa.calls.models import Call, CallQuerySet
from qa.calls.rows import load_calls
from qa.gold.models import Evidence, GoldCall, GoldLabel
from qa.gold.pairs import meanings
from qa.gold.runs import usable_rubric
from scoring.errors import InputError
from scoring.judges.base import Example

MAX_EXAMPLES = 12
"""Every request carries them all."""


def example_calls(agent: Agent) -> CallQuerySet:
    """The settled calls of the examples split, each with the criteria that it `failed`."""
    settled = GoldLabel.objects.standing().filter(call=OuterRef("pk"), label__in=("pass", "fail"))
    failed = ArraySubquery(settled.filter(label="fail").values("criterion"))
    calls = Call.objects.filter(gold__agent=agent, gold__split=GoldCall.Split.EXAMPLES)
    return calls.filter(Exists(settled), expired_at=None).annotate(failed=failed).order_by("pk")


def example_ids(examples: list[dict[str, Any]]) -> list[str]:
    return [example["call"]["id"] for example in examples]


@transaction.atomic
def add_candidate(
    *, agent: Agent, kind: str, model: str, examples: Collection[Call], user: User
) -> JudgeVersion:
    """Find or record the version that these settings give. It scores nothing until made current."""
    require_role(user, Role.ADMIN)
    chosen = list(example_calls(agent).filter(pk__in=[call.pk for call in examples]))
    if len(chosen) != len(examples):
        raise InputError("Only a labelled call of the examples split can be an example.")
    if len(chosen) > MAX_EXAMPLES:
        raise InputError(f"Choose at most {MAX_EXAMPLES} examples.")
    if chosen and kind == "local":
        raise InputError("The local judge takes no examples. Choose a model, or untick them.")
    current_judge(agent)
    return judge_version(
        agent=agent,
        rubric_version=agent.current_rubric(),
        kind=kind,
        model=model,
        examples=_examples(agent, chosen),
    )


@transaction.atomic
def make_current(*, judge: JudgeVersion, user: User) -> None:
    """Score new calls with this version. Earlier calls keep their scorecards until rescored."""
    require_role(user, Role.ADMIN)
    usable_rubric(judge)
    agent = judge.agent
    agent.judge_kind, agent.judge_model = judge.kind, judge.model
    agent.judge_examples = judge.examples
    agent.save(update_fields=["judge_kind", "judge_model", "judge_examples"])
    record_event(user=user, action="judge.made_current", subject=judge.version, agent=agent.slug)


def forget_example(*, call: Call) -> None:
    """Take a call that is being erased out of every judge that was shown it.

    Such a version can no longer be run, and the agent's judge becomes a new one.
    """
    shown = [{"call": {"id": call.external_id}}]

    def without(examples: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [each for each in examples if each["call"]["id"] != call.external_id]

    for agent in Agent.objects.filter(pk=call.agent_id, judge_examples__contains=shown):
        agent.judge_examples = without(agent.judge_examples)
        agent.save(update_fields=["judge_examples"])
    for judge in JudgeVersion.objects.filter(agent=call.agent_id, examples__contains=shown):
        judge.examples = without(judge.examples)
        judge.save(update_fields=["examples"])


def _examples(agent: Agent, calls: list[Call]) -> list[dict[str, Any]]:
    rubric = agent.current_rubric().rubric
    valid = meanings(agent, rubric)
    labels = GoldLabel.objects.standing().filter(call__in=calls, label__in=("pass", "fail"))
    # A review comes after the audit and has seen more, so where both exist it has the last word.
    ordered = sorted(labels, key=lambda label: (label.criterion, label.evidence == Evidence.REVIEW))
    examples = []
    for call, shown in zip(calls, load_calls(calls), strict=True):
        said = {
            label.criterion: label
            for label in ordered
            if label.call_id == call.pk
            and label.wording in valid.get(label.criterion, ())
            and rubric.criteria[label.criterion].needs_judge
        }
        example = Example(
            call=shown,
            failed={name: tuple(each.turns) for name, each in said.items() if each.label == "fail"},
            passed=tuple(name for name, each in said.items() if each.label == "pass"),
        )
        examples.append(example.model_dump(mode="json"))
    return examples
