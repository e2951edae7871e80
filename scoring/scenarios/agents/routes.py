"""The two ways to reach the user's code: a Python function, or an address."""

import inspect
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol

from pydantic_core import to_jsonable_python

from scoring.call import Turn
from scoring.errors import InputError
from scoring.regression.agents.protocol import Context
from scoring.scenarios.agents.code import import_target, python_digest
from scoring.scenarios.agents.spec import AgentFile, is_address
from scoring.scenarios.errors import AgentFailureError
from scoring.storable import storable


class Route(Protocol):
    def respond(self, turns: Sequence[Turn], context: Context) -> Any:
        """Ask for the agent's next turn."""

    def handle(self, tool: str, arguments: dict[str, Any], context: Context) -> Any:
        """Send one tool call to the request handlers, and return their JSON reply."""


def open_route(route: str, agent: AgentFile) -> Route:
    if is_address(route):
        from scoring.scenarios.agents.http import HttpRoute

        return HttpRoute(route, agent.spec)
    return PythonRoute(load_function(route, agent), agent.spec.turn_timeout_s)


def load_function(route: str, agent: AgentFile) -> Callable[..., Any]:
    if python_digest(agent.root, agent.spec.functions) != agent.python_digest:
        raise InputError("the code changed after the agent file was read; start again")
    # A module may read its data as it is imported.
    return import_target(route, agent.root, agent.python_digest + agent.data_digest)


def crashed(error: BaseException) -> AgentFailureError:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{Path(frame.filename).name}, line {frame.lineno}"
    return AgentFailureError(f"it crashed: {type(error).__name__}: {error} ({place})")


class PythonRoute:
    def __init__(self, function: Callable[..., Any], timeout_s: float) -> None:
        self._function = function
        self._timeout_s = timeout_s

    def respond(self, turns: Sequence[Turn], context: Context) -> Any:
        return self._call(context, turns)

    def handle(self, tool: str, arguments: dict[str, Any], context: Context) -> Any:
        # A copy, so that a handler that edits its arguments cannot edit the scenario.
        reply = self._call(context, tool, storable(arguments))
        try:
            return storable(to_jsonable_python(reply))
        except ValueError as error:
            raise AgentFailureError(f"the reply of {tool} is not JSON: {error}") from error

    def _call(self, context: Context, *arguments: Any) -> Any:
        with context.watch.limit(self._timeout_s):
            try:
                return _awaited(self._function(*arguments, context))
            except BaseException as error:  # Even sys.exit() is only this agent's crash.
                raise crashed(error) from error


def _awaited(result: Any) -> Any:
    if not inspect.iscoroutine(result):
        return result
    import asyncio

    return asyncio.run(result)
