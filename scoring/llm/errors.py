"""Why a model gave no usable answer."""

from scoring.llm.usage import Usage


class ModelError(Exception):
    """`retryable` says whether trying later could help. `usage` was paid for all the same."""

    def __init__(
        self,
        message: str,
        *,
        retryable: bool = False,
        retry_after_s: float | None = None,
        usage: Usage | None = None,
    ) -> None:
        super().__init__(message)
        self.retryable = retryable
        self.retry_after_s = retry_after_s
        self.usage = usage


class UnusableAnswerError(ModelError):
    """Its problems are in words that the model can act on."""

    def __init__(self, *problems: str, usage: Usage | None = None) -> None:
        super().__init__("; ".join(problems[:3]), usage=usage)
        self.problems = problems
