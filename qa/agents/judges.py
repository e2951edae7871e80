"""Which judge an agent uses, and what it has cost."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from django.db.models import F
from django.utils import timezone

from qa.agents.models import Agent, JudgeSpend, JudgeVersion, LessonSet, RubricVersion
from qa.agents.wordings import outdated_teaching
from scoring.errors import InputError
from scoring.judges import default_kind, judge_kinds
from scoring.judges.base import Example, examples_apart_from
from scoring.judges.lessons import Lessons
from scoring.llm import FIRST_PROVIDER, Model, ModelError, Usage, default_provider, make_model

_lessons_apart_from = lru_cache(maxsize=8)(Lessons.apart_from)  # Every page asks for the judge.


def current_judge(agent: Agent, rubric_version: RubricVersion | None = None) -> JudgeVersion:
    """The judge that would score a call now. A new model, prompt or wording makes a new one."""
    rubric_version = rubric_version or agent.current_rubric()
    examples, lesson_set_id = agent.judge_examples, agent.judge_lesson_set_id
    # The agent keeps all that it was taught, which returns with the wording or an admin's word.
    if outdated := frozenset(outdated_teaching(agent, rubric_version.rubric)):
        shown = examples_apart_from(outdated, map(Example.model_validate, examples))
        examples = [each.model_dump(mode="json") for each in shown]
        lessons = _lessons_apart_from(LessonSet.read(lesson_set_id), outdated)
        lesson_set_id = lesson_set_of(agent, lessons).pk if lessons else None
    return judge_version(
        agent=agent,
        rubric_version=rubric_version,
        kind=judge_kind(agent),
        model=agent.judge_model,
        examples=examples,
        lesson_set_id=lesson_set_id,
    )


def lesson_set_of(agent: Agent, lessons: Lessons) -> LessonSet:
    if not (found := agent.lesson_sets.filter(digest=lessons.digest).defer("content").first()):
        (found := LessonSet(agent=agent)).keep(lessons)
    return found


def judge_kind(agent: Agent) -> str:
    return agent.judge_kind if agent.judge_kind in judge_kinds() else default_kind()


def judge_version(
    *,
    agent: Agent,
    rubric_version: RubricVersion,
    kind: str,
    model: str = "",
    examples: Sequence[object] = (),
    lesson_set_id: int | None = None,
) -> JudgeVersion:
    """Find or record the version that these settings give. `examples` are dumped `Example`s."""
    settings: dict[str, object] = {"kind": kind, "rubric_version": rubric_version}
    if kind != "local":
        settings |= {"model": make_model(kind, model).name, "examples": list(examples)}
    # What one sort of judge has learnt means nothing to the other.
    if (lessons := LessonSet.read(lesson_set_id)) and bool(lessons.topics) == (kind == "local"):
        settings["lesson_set_id"] = lesson_set_id
    version = JudgeVersion(agent=agent, **settings).version_under(rubric_version.rubric)
    return JudgeVersion.objects.get_or_create(agent=agent, version=version, defaults=settings)[0]


def agent_model(agent: Agent) -> Model:
    """The judge's model or, where the judge is local, the server's default."""
    kind = judge_kind(agent)
    provider = (default_provider() or FIRST_PROVIDER) if kind == "local" else kind
    return make_model(provider, agent.judge_model, agent.connections())


def drafting_model(agent: Agent, on_spend: Callable[[Usage], None] | None = None) -> Model:
    """It masks as the agent does, and keeps to and counts towards the day's spending limit."""
    from scoring.privacy.mask import masks

    model = agent_model(agent)
    if model.obstacle:
        raise InputError(model.obstacle)
    return budgeted(replace(model, masks=masks(agent.mask_for_judge)), agent, on_spend)


def usable_rubric(judge: JudgeVersion) -> RubricVersion:
    """Today's rubric, if this version can still be run with it."""
    today, built = judge.agent.current_rubric(), judge.build()
    if built.version(today.rubric) != judge.version:
        raise InputError(
            f"{judge} belongs to an earlier wording of the rubric or release of callqa. "
            "Add a candidate with the same settings."
        )
    if built.model and built.model.obstacle:
        raise InputError(built.model.obstacle)
    return today


def budgeted(model: Model, agent: Agent, on_spend: Callable[[Usage], None] | None = None) -> Model:
    return replace(model, budget=_DailyBudget(agent, on_spend))


@dataclass(frozen=True)
class _DailyBudget:
    agent: Agent
    on_spend: Callable[[Usage], None] | None

    def check(self) -> None:
        if spending_limit_reached(self.agent):
            raise ModelError("Today's spending limit has been reached.")

    def record(self, usage: Usage) -> None:
        record_spend(agent=self.agent, usage=usage)
        if self.on_spend:
            self.on_spend(usage)


def record_spend(*, agent: Agent, usage: Usage | None, verdicts: int = 1) -> None:
    if usage is None:
        return
    today, _ = JudgeSpend.objects.get_or_create(agent=agent, day=timezone.now().date())
    JudgeSpend.objects.filter(pk=today.pk).update(
        verdicts=F("verdicts") + verdicts,
        input_tokens=F("input_tokens") + usage.read_tokens,
        output_tokens=F("output_tokens") + usage.output_tokens,
        cost_usd=F("cost_usd") + usage.cost_usd,
        unpriced=True if usage.unpriced else F("unpriced"),
    )


def spent_today(agent: Agent) -> float:
    today = agent.spend.filter(day=timezone.now().date()).first()
    return today.cost_usd if today else 0.0


def spending_limit_reached(agent: Agent) -> bool:
    return spent_today(agent) >= agent.daily_spend_limit_usd
