"""Candidate judge versions: making one, trying it on the gold calls, and making it current."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from django.contrib.postgres.expressions import ArraySubquery
from django.db import transaction
from django.db.models import Exists, OuterRef

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.agents.judges import current_judge, judge_version, usable_rubric
from qa.agents.models import Agent, JudgeVersion, LessonSet
from qa.agents.wordings import meanings
from qa.calls.models import Call, CallQuerySet
from qa.calls.rows import load_calls
from qa.gold.models import Evidence, GoldCall, GoldLabel
from scoring.errors import InputError
from scoring.judges.base import Example
from scoring.judges.lessons import Lessons

MAX_EXAMPLES = 12
"""Every request carries them all."""


def example_calls(agent: Agent) -> CallQuerySet:
    """The settled calls of the examples split, each with the criteria that it `failed`."""
    settled = GoldLabel.objects.settled().filter(call=OuterRef("pk"))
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
        examples=[each.model_dump(mode="json") for each in as_examples(agent, chosen)],
    )


@transaction.atomic
def make_current(*, judge: JudgeVersion, user: User) -> None:
    """Score new calls with this version. Earlier calls keep their scorecards until rescored."""
    require_role(user, Role.ADMIN)
    agent = judge.agent
    agent.judge_taught_under = usable_rubric(judge)
    agent.judge_kind, agent.judge_model = judge.kind, judge.model
    agent.judge_examples, agent.judge_lesson_set_id = judge.examples, judge.lesson_set_id
    taught = ["judge_examples", "judge_lesson_set", "judge_taught_under"]
    agent.save(update_fields=["judge_kind", "judge_model", *taught])
    record_event(user=user, action="judge.made_current", subject=judge.version, agent=agent.slug)


def forget_example(*, call: Call) -> None:
    """Take a call that is being erased out of every judge that was shown it or learnt from it.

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
    unlearn(call=call)


def unlearn(*, call: Call) -> None:
    holding = LessonSet.objects.filter(agent=call.agent_id, calls__contains=[call.external_id])
    for lesson_set in holding:
        lesson_set.keep(Lessons.model_validate(lesson_set.content).without(call.external_id))


def as_examples(
    agent: Agent, calls: list[Call], unstored: Iterable[GoldLabel] = ()
) -> list[Example]:
    """Each call with its settled labels on today's criteria, and with any of `unstored`."""
    rubric = agent.current_rubric().rubric
    valid = meanings(agent, rubric)
    labels = [*GoldLabel.objects.standing().filter(call__in=calls), *unstored]
    said: dict[int, dict[str, GoldLabel]] = defaultdict(dict)
    # A review comes after the audit and has seen more, so where both exist it has the last word.
    for label in sorted(labels, key=lambda it: (it.criterion, it.evidence == Evidence.REVIEW)):
        holds = label.label in ("pass", "fail") and label.wording in valid.get(label.criterion, ())
        if holds and rubric.criteria[label.criterion].needs_judge:
            said[label.call_id][label.criterion] = label
    return [
        Example(
            call=shown,
            failed={name: tuple(it.turns) for name, it in own.items() if it.label == "fail"},
            passed=tuple(name for name, it in own.items() if it.label == "pass"),
        )
        for own, shown in zip((said[call.pk] for call in calls), load_calls(calls), strict=True)
    ]
