"""Why a model gave no usable answer."""

from dataclasses import dataclass

from scoring.errors import AttemptError
from scoring.llm.usage import Usage


@dataclass(eq=False, kw_only=True)
class ModelError(AttemptError):
    """`usage` was paid for all the same."""

    usage: Usage | None = None


class UnusableAnswerError(ModelError):
    """Its problems are in words that the model can act on."""

    def __init__(self, *problems: str, usage: Usage | None = None) -> None:
        super().__init__("; ".join(problems[:3]), usage=usage)
        self.problems = problems
