"""What the ways of deploying share."""


class DeployError(Exception):
    """The message says what to do. Every step may be repeated, so a retry does no harm."""

    def __init__(self, message: str, *, retryable: bool = False) -> None:
        super().__init__(message)
        self.retryable = retryable


class PromptChangedError(DeployError):
    """The prompt out there is not the one that was expected, so it was left alone."""


def same_prompt(one: str, other: str) -> bool:
    """Editors and dashboards change line ends and the space around a text, not its meaning."""
    return one.strip().splitlines() == other.strip().splitlines()
