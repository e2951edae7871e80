"""Reaching the user's service over HTTP."""

import json
import time
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

import httpx2

from scoring.call import Turn
from scoring.errors import InputError
from scoring.regression.agents.protocol import Context
from scoring.regression.middleware import CLOCK_HEADER, CRM_HEADER, RUN_HEADER
from scoring.scenarios.agents.spec import AgentSpec, expand
from scoring.scenarios.errors import AgentFailureError, RunError, no_reply
from scoring.storable import storable

MAX_REPLY_BYTES = 2_000_000
EXCERPT = 200


class HttpRoute:
    def __init__(self, address: str, spec: AgentSpec) -> None:
        self._address = expand(address)
        # Messages are stored, so they show the address before any secret is filled in.
        self._shown = address
        self._timeout_s = spec.turn_timeout_s
        try:
            if not httpx2.URL(self._address).host:
                raise ValueError("it names no host")
            self._client = httpx2.Client(
                headers={name: expand(value) for name, value in spec.headers.items()},
                timeout=spec.turn_timeout_s,
                # A kept connection that the service has just closed would look like its crash.
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0),
                # The service is beside the fake CRM, so never behind the environment's proxy.
                trust_env=False,
            )
        except (httpx2.InvalidURL, ValueError) as error:
            raise InputError(f"cannot use {address}: {error}") from error

    def respond(self, turns: Sequence[Turn], context: Context) -> Any:
        body = {
            "run_id": context.run_id,
            "turns": [{"speaker": turn.speaker, "text": turn.text} for turn in turns],
            "caller_phone": context.caller_phone,
            "clock": context.now.isoformat(),
            "crm_url": context.crm_url,
            "seed": context.seed,
            "prompt": context.prompt,
            "rules": context.rules,
            "settings": context.settings,
        }
        status, reply = self._post(self._address, body, context)
        if status >= 300:
            raise _refusal(status, reply)
        return reply

    def handle(self, tool: str, arguments: dict[str, Any], context: Context) -> Any:
        name = quote(tool, safe="")
        has_place = "{tool}" in self._address
        url = (
            self._address.replace("{tool}", name)
            if has_place
            else f"{self._address.rstrip('/')}/{name}"
        )
        status, reply = self._post(url, arguments, context)
        if status < 300:
            return reply
        # An error in JSON is an answer, such as "that slot has gone". Any other is a crash.
        if status < 400 or status == 500 or not isinstance(reply, dict):
            raise _refusal(status, reply)
        return {"error": f"HTTP {status}", "http_status": status} | reply

    def _post(self, url: str, body: dict[str, Any], context: Context) -> tuple[int, Any]:
        headers = {
            RUN_HEADER: context.run_id,
            CRM_HEADER: context.crm_url,
            CLOCK_HEADER: context.now.isoformat(),
        }
        deadline, content = time.monotonic() + self._timeout_s, bytearray()
        try:
            with self._client.stream("POST", url, json=body, headers=headers) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > MAX_REPLY_BYTES:
                        raise AgentFailureError(f"its reply is over {MAX_REPLY_BYTES:,} bytes")
                    if time.monotonic() > deadline:
                        raise httpx2.ReadTimeout("the reply is still arriving")
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            raise RunError(
                f"cannot connect to {self._shown}; is the service running?", retryable=True
            ) from error
        except httpx2.TimeoutException as error:
            raise no_reply(self._timeout_s) from error
        except httpx2.RequestError as error:
            raise AgentFailureError(f"it broke off its reply ({type(error).__name__})") from error
        try:
            return response.status_code, storable(json.loads(content))
        except (ValueError, RecursionError):
            return response.status_code, storable(content.decode(errors="replace"))


def _refusal(status: int, reply: Any) -> AgentFailureError:
    return AgentFailureError(f"it answered HTTP {status}: {str(reply)[:EXCERPT]}")
