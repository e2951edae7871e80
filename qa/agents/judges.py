"""Which judge an agent uses, and what it has cost."""

from collections.abc import Sequence

from django.db.models import F
from django.utils import timezone

from qa.agents.models import JUDGE_KINDS, Agent, JudgeSpend, JudgeVersion, RubricVersion
from scoring.judges import default_kind, default_model
from scoring.judges.base import Usage


def current_judge(agent: Agent, rubric_version: RubricVersion | None = None) -> JudgeVersion:
    """The judge that would score a call now. A new model, prompt or wording makes a new one."""
    return judge_version(
        agent=agent,
        rubric_version=rubric_version or agent.current_rubric(),
        kind=judge_kind(agent),
        model=agent.judge_model,
        examples=agent.judge_examples,
    )


def judge_kind(agent: Agent) -> str:
    return agent.judge_kind if agent.judge_kind in JUDGE_KINDS else default_kind()


def judge_version(
    *,
    agent: Agent,
    rubric_version: RubricVersion,
    kind: str,
    model: str = "",
    examples: Sequence[object] = (),
) -> JudgeVersion:
    """Find or record the version that these settings give. `examples` are dumped `Example`s."""
    settings: dict[str, object] = {"kind": kind, "rubric_version": rubric_version}
    if kind != "local":
        settings |= {"model": model or default_model(), "examples": list(examples)}
    version = JudgeVersion(agent=agent, **settings).build().version(rubric_version.rubric)
    return JudgeVersion.objects.get_or_create(agent=agent, version=version, defaults=settings)[0]


def record_spend(*, agent: Agent, usage: Usage | None) -> None:
    if usage is None:
        return
    today, _ = JudgeSpend.objects.get_or_create(agent=agent, day=timezone.now().date())
    read = usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens
    JudgeSpend.objects.filter(pk=today.pk).update(
        verdicts=F("verdicts") + 1,
        input_tokens=F("input_tokens") + read,
        output_tokens=F("output_tokens") + usage.output_tokens,
        cost_usd=F("cost_usd") + usage.cost_usd,
    )


def spent_today(agent: Agent) -> float:
    today = agent.spend.filter(day=timezone.now().date()).first()
    return today.cost_usd if today else 0.0


def spending_limit_reached(agent: Agent) -> bool:
    return spent_today(agent) >= agent.daily_spend_limit_usd
