"""The rules file, which stands where a prompt would."""

from datetime import datetime
from functools import lru_cache
from typing import Literal

import yaml
from pydantic import BaseModel, ConfigDict


class Rules(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    appointment_to_move: Literal["soonest", "as_described"]
    when_asked_for_a_person: Literal["hand_off", "carry_on"]
    confirmations_before_cancelling: int
    acknowledgement: str
    thinking_ms: int
    tool_call_ms: int
    hours: dict[str, tuple[int, int]]
    dispatch_number: str
    service_area: tuple[str, ...]
    answers: dict[str, str]
    emergency_advice: dict[str, str]

    def is_open(self, moment: datetime) -> bool:
        opens, closes = self.hours.get(f"{moment:%a}".lower(), (0, 0))
        return opens <= moment.hour < closes


@lru_cache
def parse_rules(text: str) -> Rules:
    return Rules.model_validate(yaml.safe_load(text))
