"""ElevenLabs' testing API on the loopback server, shaped after its Python SDK 2.85.

A simulation plays `script`: a caller's line, an agent's line, or a tool call that the test's mocks
answer by the platform's documented rules.
"""

import json
import re
from itertools import count

from scoring.domains.home_services.operations import OPERATIONS, TRANSFER

SYSTEM = {"end_call": {"result_type": "end_call_success"}, TRANSFER: {"status": "success"}}


def system_tool(name):
    return {"type": "system", "name": name, "params": {"system_tool_type": name}}


def caller(text):
    return {"role": "user", "message": text}


def agent(text):
    return {"role": "agent", "message": text}


def tool(name, /, **arguments):
    return name, arguments


class HostedAgent:
    def __init__(self, server):
        names = [name for name in OPERATIONS if name != TRANSFER]
        self.tools = {f"tool_{name}": {"type": "webhook", "name": name} for name in names}
        self.prompt = {
            "prompt": "The published prompt.",
            "tool_ids": list(self.tools),
            "built_in_tools": {name: system_tool(name) for name in SYSTEM} | {"skip_turn": None},
            "mcp_server_ids": [],
        }
        self.agent = {
            "agent_id": "agent_1",
            "conversation_config": {"agent": {"prompt": self.prompt}},
            "workflow": {"nodes": {"start_node": {"type": "start"}}, "edges": {}},
        }
        self.script, self.status = [], "passed"
        self.tests, self.runs, self.ran_for_real = {}, [], []
        self._ids, self._invocations = count(1), {}
        route = server.route
        route("GET", "/agents/agent_1", lambda request: self.agent)
        route(
            "GET", "/tools/{key}", lambda request, key: {"id": key, "tool_config": self.tools[key]}
        )
        route("GET", "/agent-testing/{key}", lambda request, key: self.tests[key])
        route("DELETE", "/agent-testing/{key}", lambda request, key: self.tests.pop(key) and b"")
        route("POST", "/agent-testing/create", self._create)
        route("POST", "/agents/agent_1/run-tests", self._run)
        route("GET", "/test-invocations/{key}", lambda request, key: self._invocations[key])
        route("POST", "/test-invocations/{key}/cancel", lambda request, key: {})

    def add_tool(self, name, kind="webhook"):
        self.tools[f"tool_{name}"] = {"type": kind, "name": name}
        self.prompt["tool_ids"].append(f"tool_{name}")

    def _create(self, request):
        key = f"test_{next(self._ids)}"
        self.tests[key] = request.json
        return {"id": key}

    def _run(self, request):
        key, test = f"suite_{next(self._ids)}", self.tests[request.json["tests"][0]["test_id"]]
        self.runs.append(request.json | {"test": test})
        entries = [entry for step in self.script for entry in self._entries(step, test)]
        done = {"status": self.status, "agent_responses": entries}
        self._invocations[key] = {"id": key, "test_runs": [done]}
        return {"id": key, "test_runs": [{"status": "pending", "agent_responses": None}]}

    def _entries(self, step, test):
        if isinstance(step, dict):
            return [step]
        name, arguments = step
        value, is_error = self.answer(name, arguments, test)
        ids = {"request_id": f"request_{next(self._ids)}", "tool_name": name}
        return [
            {"role": "agent", "tool_calls": [ids | {"params_as_json": json.dumps(arguments)}]},
            {
                "role": "agent",
                "tool_results": [ids | {"result_value": value, "is_error": is_error}],
            },
        ]

    def answer(self, name, arguments, test):
        if name in SYSTEM:
            return json.dumps(SYSTEM[name]), False
        config = test["tool_mock_config"]
        if config["mocking_strategy"] == "all":
            for mock in test["tool_mock_overrides"].get(f"tool_{name}", ()):
                if all(_holds(each, arguments) for each in mock["parameter_conditions"]):
                    return mock["mock_result"], mock["is_error"]
            if config["fallback_strategy"] == "raise_error":
                return f"Error: no mock matched for tool '{name}'", True
        self.ran_for_real.append(name)
        return '{"job_id": 1}', False


def _holds(condition, arguments):
    test, value = condition["eval"], arguments.get(condition["path"])
    if value is None or test["type"] == "llm":
        return False
    if test["type"] == "exact":
        return str(value) == test["expected_value"]
    return bool(re.fullmatch(test["pattern"], str(value)))
