"""What is true of the business. Facts are dated, so an old call meets the prices of its day."""

from datetime import date, datetime, time
from typing import Annotated, Any, Literal, Self, get_args
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import BeforeValidator, Field, field_validator, model_validator

from scoring.call import Call
from scoring.section import CueList, Section

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)
DATED_FACTS = ("prices", "hours", "rules", "service_area", "emergencies", "notes")


def _clock(value: Any) -> Any:
    """People write 8, 8:00 and 24:00 as well as 08:00."""
    if isinstance(value, int):
        value = f"{value}:00"
    if isinstance(value, str):
        return time(23, 59, 59) if value == "24:00" else value.zfill(5)
    return value


Clock = Annotated[time, BeforeValidator(_clock)]


class Dated(Section):
    valid_from: date | None = None
    valid_until: date | None = Field(default=None, description="The last day, inclusive.")

    @model_validator(mode="after")
    def _runs_forwards(self) -> Self:
        if self.valid_from and self.valid_until and self.valid_from > self.valid_until:
            raise ValueError("valid_from is after valid_until")
        return self

    def holds_on(self, day: date) -> bool:
        return (self.valid_from or day) <= day <= (self.valid_until or day)


class Price(Dated):
    name: str
    amount: float = Field(ge=0)


class Hours(Dated):
    days: tuple[Weekday, ...]
    opens: Clock
    closes: Clock

    @model_validator(mode="after")
    def _opens_first(self) -> Self:
        if self.opens.tzinfo or self.closes.tzinfo:
            raise ValueError("give hours without an offset; they are in the facts' time_zone")
        if self.opens >= self.closes:
            raise ValueError("closes must be after opens; split hours that pass midnight in two")
        return self


class Note(Dated):
    """A fact in words. One with no dates may be written as a plain string."""

    text: str

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        return {"text": value} if isinstance(value, str | int) else value


class Rule(Note):
    check: Literal["visit_within_hours", "after_hours_transfer_needs_emergency"] | None = Field(
        default=None, description="How the local judge tests it. Without one, it cannot."
    )


class Emergency(Dated):
    name: str
    response: str = Field(default="", description="What the agent must do.")
    cues: CueList = ()
    advice_cues: CueList = Field(default=(), description="Advice that treats it as urgent.")


class Service(Section):
    wording: str
    cues: CueList = ()


class Facts(Section):
    company: str = ""
    time_zone: str = "UTC"
    prices: tuple[Price, ...] = ()
    hours: tuple[Hours, ...] = ()
    rules: tuple[Rule, ...] = ()
    service_area: tuple[Note, ...] = ()
    emergencies: tuple[Emergency, ...] = ()
    services: dict[str, Service] = Field(default={}, description="By the name that writes use.")
    notes: tuple[Note, ...] = Field(default=(), description="Anything else the agent may say.")

    @field_validator("time_zone")
    @classmethod
    def _is_a_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError("not a time zone; use a name such as America/Chicago") from None
        return name

    def local(self, moment: datetime) -> datetime:
        """The moment on the business's clock. One with no offset is taken to be on it already."""
        zone = ZoneInfo(self.time_zone)
        try:
            return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
        except OverflowError:  # The first or last day of the calendar: some system's "never".
            return moment.replace(tzinfo=zone)

    def on(self, day: date | None) -> "Facts":
        """The facts in force on a day; all of them for a call with no date."""
        if day is None:
            return self
        in_force = {
            name: tuple(fact for fact in getattr(self, name) if fact.holds_on(day))
            for name in DATED_FACTS
        }
        return self.model_copy(update=in_force)

    def for_call(self, call: Call) -> "Facts":
        """The facts in force on the day of the call, by the business's calendar."""
        return self.on(self.local(call.started_at).date() if call.started_at else None)

    def is_open(self, moment: datetime) -> bool | None:
        """None when no hours are given for that date."""
        local = self.local(moment)
        hours = [entry for entry in self.hours if entry.holds_on(local.date())]
        if not hours:
            return None
        day, clock = WEEKDAYS[local.weekday()], local.time()
        return any(day in entry.days and entry.opens <= clock < entry.closes for entry in hours)
