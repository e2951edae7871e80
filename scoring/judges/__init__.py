"""The judges, and how one is chosen."""

import os
from collections.abc import Sequence

from scoring.judges.base import Example, Judge, JudgeKind

DEFAULT_MODEL = "claude-sonnet-5-6"


def default_kind() -> JudgeKind:
    from scoring.llm import has_key  # scoring.llm itself imports this package, for Usage.

    return "claude" if has_key() else "local"


def default_model() -> str:
    return os.environ.get("CALLQA_JUDGE_MODEL", "").strip() or DEFAULT_MODEL


def make_judge(
    kind: JudgeKind | None = None,
    *,
    model: str | None = None,
    examples: Sequence[Example] = (),
    mask: bool | None = None,
) -> Judge:
    """A judge of this kind, or the default one. A key is needed only to observe a call.

    `mask` is an agent's choice: see `scoring.privacy.masking.masks`. By default it masks.
    """
    if (kind or default_kind()) == "claude":
        from scoring.judges.claude import ClaudeJudge

        return ClaudeJudge(model=model or default_model(), examples=examples, mask=mask)
    from scoring.judges.local.judge import LocalJudge

    return LocalJudge()
