"""The providers. A new one is a subclass of `Model` in a module here, and an entry below."""

from pkgutil import resolve_name
from typing import Any

from scoring.environment import setting
from scoring.llm.connection import Connections
from scoring.llm.model import Model

_CLASSES = (
    "claude:Claude",
    "openai:OpenAI",
    "bedrock:Bedrock",
    "vertex:Vertex",
)
PROVIDERS: dict[str, type[Model]] = {
    each.provider: each for each in (resolve_name(f"{__name__}.{path}") for path in _CLASSES)
}
FIRST_PROVIDER = next(iter(PROVIDERS))
"""Offered where a model is needed and nothing says which."""


def default_provider() -> str | None:
    return next((name for name, each in PROVIDERS.items() if each.is_default()), None)


def make_model(
    provider: str, name: str | None = None, connections: Connections | None = None, **options: Any
) -> Model:
    kind = PROVIDERS[provider]
    #: CALLQA_JUDGE_MODEL: The judge's model, where the agent names none.
    name = name or setting("CALLQA_JUDGE_MODEL") or kind.default_name
    return kind(name, (connections or {}).get(provider), **options)
