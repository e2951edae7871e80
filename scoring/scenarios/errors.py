"""Whose fault it is when a run goes wrong."""

from scoring.errors import AttemptError, InputError


class AgentFailureError(Exception):
    """The agent crashed, stayed silent or broke the protocol. The run is scored, and fails."""


class RunError(AttemptError):
    """A fault of ours, of the network or of a model service. The run is never scored."""


class WiringError(InputError):
    """The agent was not shown to use the fake CRM, so no scenario may run."""


def no_reply(seconds: float) -> AgentFailureError:
    return AgentFailureError(f"no reply within {seconds:g} s")
