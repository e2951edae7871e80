"""What is true of the business. Facts are dated, so an old call meets the prices of its day."""

from datetime import date, datetime
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator, Field, model_validator

from scoring.call import Call
from scoring.section import CueList, Section, optional
from scoring.typed_values import WEEKDAYS, Amount, Clock, Days, spelled_out_price

DATED_FACTS = ("prices", "hours", "rules", "service_area", "emergencies", "notes")


def _zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError("not a time zone; use a name such as America/Chicago") from None
    return name


def _currency(code: str) -> str:
    if not (len(code) == 3 and code.isascii() and code.isalpha()):
        raise ValueError("not a currency; use a code such as USD or EUR")
    return code.upper()


Zone = Annotated[str, AfterValidator(_zone)]
Currency = Annotated[str, AfterValidator(_currency)]
RuleCheck = Literal[
    "visit_within_hours",
    "after_hours_transfer_needs_emergency",
    "after_hours_fee_told",
    "within_service_area",
    "only_listed_prices",
]


class Dated(Section):
    valid_from: date | None = Field(default=None, description="The first day that it holds.")
    valid_until: date | None = Field(default=None, description="The last day, inclusive.")

    @model_validator(mode="after")
    def _runs_forwards(self) -> Self:
        if self.valid_from and self.valid_until and self.valid_from > self.valid_until:
            raise ValueError("valid_from is after valid_until")
        return self

    def holds_on(self, day: date) -> bool:
        return (self.valid_from or day) <= day <= (self.valid_until or day)


class Price(Dated):
    name: str = Field(description="What is sold.")
    amount: Amount = Field(ge=0, description="The price, or the bottom of a range.")
    up_to: Amount | None = optional(None, description="The top of a range.")
    currency: Currency | None = optional(None, description="If not the business's own.")
    location: str = optional("", description="If it holds at one location only.")

    _as_typed = model_validator(mode="before")(spelled_out_price)

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if self.up_to is not None and self.up_to < self.amount:
            raise ValueError("up_to is less than amount")
        return self


class Location(Section):
    name: str = Field(min_length=1, description="As calls and tools name it.")
    address: str = Field(default="", description="Its street address.")
    time_zone: Zone | None = Field(default=None, description="If not the business's own.")


class Hours(Dated):
    location: str = optional("", description="If they hold at one location only.")
    days: Days = Field(description="Such as `mon-fri`.")
    opens: Clock = Field(description="In local time.")
    closes: Clock = Field(description="Split hours that pass midnight in two.")

    @model_validator(mode="after")
    def _opens_first(self) -> Self:
        if self.opens.tzinfo or self.closes.tzinfo:
            raise ValueError("give hours without an offset; they are in the facts' time_zone")
        if self.opens >= self.closes:
            raise ValueError("closes must be after opens; split hours that pass midnight in two")
        return self


class Note(Dated):
    """A fact in words. One with no dates may be written as a plain string."""

    text: str = Field(description="The fact. With no other key, write only this.")

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        return {"text": value} if isinstance(value, str | int) else value


class Requirement(Section):
    """One tool must have succeeded before others are used."""

    tool: str = Field(description="The tool that must succeed first.")
    arguments: tuple[str, ...] = Field(default=(), description="Those that it must be given.")
    before: tuple[str, ...] = Field(default=(), description="Tools. If empty, every write.")


class Rule(Note):
    check: RuleCheck | None = Field(default=None, description="How the local judge tests it.")
    requires: Requirement | None = optional(None, description="How records test it.")


class Emergency(Dated):
    name: str = Field(description="Such as `Gas leak`.")
    response: str = Field(default="", description="What the agent must do.")
    cues: CueList = Field(default=(), description="The caller's phrases that show it.")
    advice_cues: CueList = Field(default=(), description="Advice that treats it as urgent.")


class Service(Section):
    wording: str = Field(description="What the service is.")
    cues: CueList = Field(default=(), description="The caller's phrases that ask for it.")


class Facts(Section):
    company: str = Field(default="", description="The business's name.")
    time_zone: Zone = Field(default="UTC", description="Such as `America/Chicago`.")
    currency: Currency | None = optional(None, description="Such as `USD`.")
    locations: tuple[Location, ...] = optional((), description="Its branches.")
    instructions: str = optional("", description="The agent's prompt, for calls that carry none.")
    prices: tuple[Price, ...] = Field(default=(), description="What the agent may quote.")
    hours: tuple[Hours, ...] = Field(default=(), description="When it is open.")
    rules: tuple[Rule, ...] = Field(default=(), description="What the agent must or must not do.")
    service_area: tuple[Note, ...] = Field(default=(), description="The places that it serves.")
    emergencies: tuple[Emergency, ...] = Field(
        default=(), description="What must be treated as urgent."
    )
    services: dict[str, Service] = Field(default={}, description="By the name that writes use.")
    notes: tuple[Note, ...] = Field(default=(), description="Anything else the agent may say.")

    @model_validator(mode="after")
    def _names_known_locations(self) -> Self:
        known = {"", *(location.name for location in self.locations)}
        for name in (*(p.location for p in self.prices), *(h.location for h in self.hours)):
            if name not in known:
                raise ValueError(f"“{name}” is not listed under locations")
        return self

    @property
    def knows_zone(self) -> bool:
        return "time_zone" in self.model_fields_set

    def local(self, moment: datetime) -> datetime:
        """The moment on the business's clock. One with no offset is taken to be on it already."""
        zone = ZoneInfo(self.time_zone)
        if moment.tzinfo and not self.knows_zone:
            return moment  # The offset that a system wrote is the best sign of the local time.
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
        """The facts in force on the day of the call, at its location if that can be told."""
        facts = self._at(place) if (place := self._location_of(call)) else self
        return facts.on(facts.local(call.started_at).date() if call.started_at else None)

    def _location_of(self, call: Call) -> Location | None:
        """The one location named in the tools' arguments, or else in speech, or else as data."""
        sources = (
            [tool_call.arguments for tool_call in call.tool_calls or ()],
            [turn.text for turn in call.turns],
            [call.variables, call.metadata],
        )
        for source in sources if self.locations else ():
            text = str(source).casefold()
            if named := [place for place in self.locations if place.name.casefold() in text]:
                return named[0] if len(named) == 1 else None
        return None

    def _at(self, place: Location) -> "Facts":
        own = {price.name for price in self.prices if price.location == place.name}
        update: dict[str, Any] = {
            "prices": tuple(
                price
                for price in self.prices
                if price.location == (place.name if price.name in own else "")
            ),
            "hours": tuple(entry for entry in self.hours if entry.location == place.name)
            or tuple(entry for entry in self.hours if not entry.location),
        }
        return self.model_copy(
            update=update | ({"time_zone": place.time_zone} if place.time_zone else {})
        )

    def is_open(self, moment: datetime) -> bool | None:
        """None when no hours are given for that date."""
        local = self.local(moment)
        hours = [entry for entry in self.hours if entry.holds_on(local.date())]
        if not hours:
            return None
        day, clock = WEEKDAYS[local.weekday()], local.time()
        return any(day in entry.days and entry.opens <= clock < entry.closes for entry in hours)
