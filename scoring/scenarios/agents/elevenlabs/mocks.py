"""A scenario's world as ElevenLabs' mocks, which are fixed replies chosen by a call's arguments."""

import re
from datetime import UTC
from typing import Any

from scoring.regression.crm.errors import CrmError
from scoring.scenarios.agents.stage import Stage
from scoring.scenarios.errors import RunError
from scoring.scenarios.ledger import spell
from scoring.scenarios.world.world import Specimen
from scoring.values import Json


def mocks_for(operation: str, stage: Stage) -> list[Specimen]:
    """In order: the first that matches answers, and with none the call is an error."""
    scenario, zone = stage.scenario, stage.context.now.tzinfo or UTC
    faults = [f for f in scenario.faults if f.operation in (operation, "*") and f.kind != "slow"]
    if any(fault.on_call for fault in faults):
        raise RunError(
            f"ElevenLabs' mocks cannot count calls, so a fault of {operation} cannot have on_call"
        )
    if faults:
        try:
            scenario.new_world(zone).call(operation)
        except CrmError as error:
            return [Specimen({}, str(error), is_error=True)]
    sound = scenario.model_copy(update={"faults": ()})
    return list(stage.world.specimens(operation, lambda: sound.new_world(zone)))


def mock_json(mock: Specimen) -> Json:
    return {
        "parameter_conditions": [
            {"path": name, "eval": _condition(wanted)} for name, wanted in mock.when.items()
        ],
        "mock_result": mock.result if isinstance(mock.result, str) else spell(mock.result),
        "is_error": mock.is_error,
    }


def _condition(wanted: Any) -> Json:
    """The platform compares text, so its model is asked about what has several spellings."""
    if isinstance(wanted, re.Pattern):
        # Padded, so that it means the same whether the platform searches or matches the whole.
        return {"type": "regex", "pattern": f"(?i).*{wanted.pattern}.*"}
    is_moment = isinstance(wanted, str) and re.match(r"\d{4}-\d\d-\d\d[T ]", wanted)
    if type(wanted) in (str, int) and not is_moment:
        return {"type": "exact", "expected_value": str(wanted)}
    description = (
        f"It matches {spell(wanted)}. Times match in any time zone, an object may hold more keys, "
        "and a key that starts with $ is an operator."
    )
    return {"type": "llm", "description": description}
