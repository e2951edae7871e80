"""ASGI middleware that gives a service's handlers each run's CRM address and clock.

    if os.environ.get("CALLQA_SCENARIOS"):
        app.add_middleware(ScenarioMiddleware)

    base = crm_url(default="https://api.servicetitan.io")

Add it only in the deployment that is tested: it lets any client set the clock.
"""

from collections.abc import Awaitable, Callable, MutableMapping
from contextvars import ContextVar
from datetime import UTC, datetime
from re import fullmatch
from typing import Any, NamedTuple

RUN_HEADER = "X-Callqa-Run"
CRM_HEADER = "X-Callqa-Crm"
CLOCK_HEADER = "X-Callqa-Clock"

Scope = MutableMapping[str, Any]
App = Callable[[Scope, Any, Any], Awaitable[None]]


class _Run(NamedTuple):
    crm_url: str
    clock: datetime


_run: ContextVar[_Run | None] = ContextVar("callqa_run", default=None)


def crm_url(default: str) -> str:
    """The fake CRM's address during a run, and `default` otherwise. It also serves tokens."""
    run = _run.get()
    return run.crm_url if run else default


def now() -> datetime:
    """The scenario's frozen clock during a run, and the real time otherwise."""
    run = _run.get()
    return run.clock if run else datetime.now(UTC)


class ScenarioMiddleware:
    def __init__(self, app: App) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Any, send: Any) -> None:
        try:
            run = _read(dict(scope.get("headers", ())))
        except ValueError as error:
            # Carrying on would send a scenario's writes to the real CRM.
            await send({"type": "http.response.start", "status": 400, "headers": []})
            await send({"type": "http.response.body", "body": str(error).encode()})
            return
        token = _run.set(run)
        try:
            await self.app(scope, receive, send)
        finally:
            _run.reset(token)


def _read(headers: dict[bytes, bytes]) -> _Run | None:
    run, address, clock = (
        headers.get(name.lower().encode(), b"").decode()
        for name in (RUN_HEADER, CRM_HEADER, CLOCK_HEADER)
    )
    if not (run or address or clock):
        return None
    # Handlers send their CRM credentials to this address, so it may only be on this machine.
    if not fullmatch(r"http://127\.0\.0\.1:[0-9]{1,5}/runs/[0-9a-f]+", address):
        raise ValueError(f"{CRM_HEADER} must be a run's loopback address")
    return _Run(address, datetime.fromisoformat(clock))
