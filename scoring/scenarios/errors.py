"""Whose fault it is when a run goes wrong."""

from scoring.errors import InputError


class AgentFailureError(Exception):
    """The agent crashed, stayed silent or broke the protocol. The run is scored, and fails."""


class RunError(Exception):
    """A fault of ours, of the network or of a model service. The run is never scored."""

    def __init__(self, message: str, *, retryable: bool = False) -> None:
        super().__init__(message)
        self.retryable = retryable


class WiringError(InputError):
    """The agent was not shown to use the fake CRM, so no scenario may run."""


def no_reply(seconds: float) -> AgentFailureError:
    return AgentFailureError(f"no reply within {seconds:g} s")
