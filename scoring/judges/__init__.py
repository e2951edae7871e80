"""The judges, and how one is chosen."""

from collections.abc import Sequence

from scoring.judges.base import Example, Judge
from scoring.judges.lessons import Lessons
from scoring.llm import PROVIDERS, Connections, default_provider, make_model


def judge_kinds() -> dict[str, str]:
    return {"local": "Local"} | {name: each.title for name, each in PROVIDERS.items()}


def default_kind() -> str:
    return default_provider() or "local"


def make_judge(
    kind: str | None = None,
    *,
    model: str | None = None,
    examples: Sequence[Example] = (),
    lessons: Lessons | None = None,
    mask: bool | None = None,
    connections: Connections | None = None,
) -> Judge:
    """A judge of this kind, or the default one. A key is needed only to observe a call.

    `mask` is an agent's choice: see `scoring.privacy.mask.masks`. By default it masks.
    """
    if (kind := kind or default_kind()) != "local":
        from scoring.judges.llm import ModelJudge
        from scoring.privacy.mask import masks

        asked = make_model(kind, model, connections, masks=masks(mask))
        return ModelJudge(asked, examples=examples, lessons=lessons)
    from scoring.judges.local.judge import LocalJudge

    return LocalJudge(lessons)
