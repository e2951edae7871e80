"""The forms for what is true of the business."""

from collections.abc import Iterable, Sequence
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.http import HttpResponse

from qa.accounts.models import Role
from qa.calls.survey import unlisted_tools
from qa.web.access import Request, role_required
from qa.web.fields import LinesField, TextField
from qa.web.rubric.change import Editing, Part
from qa.web.rubric.entries import AmountField, Entry, EntryForm, EntryList, day_field
from scoring.drafting.rubric import as_written
from scoring.facts import Emergency, Facts, Hours, Location, Note, Price, Rule, RuleCheck
from scoring.rubric_text import Place
from scoring.typed_values import WEEKDAYS

RULE_CHECKS: dict[RuleCheck, str] = {
    "visit_within_hours": "Bookings start within opening hours",
    "after_hours_transfer_needs_emergency": "After hours, only emergencies are transferred",
    "after_hours_fee_told": "The after-hours fee is told before booking",
    "within_service_area": "Bookings are within the service area",
    "only_listed_prices": "Only listed prices are quoted",
}


def _zones() -> list[tuple[str, str]]:
    names = sorted(name for name in available_timezones() if "/" in name or name == "UTC")
    return [("", "Not set"), *((name, name.replace("_", " ")) for name in names)]


class ZoneField(forms.ChoiceField):
    def __init__(self, **options: Any) -> None:
        super().__init__(label="Time zone", required=False, choices=_zones, **options)

    def get_bound_field(self, form: forms.BaseForm, field_name: str) -> forms.BoundField:
        """YAML may name a zone, such as CET, that the menu leaves out."""
        if (zone := form.initial.get(field_name)) and "/" not in zone and zone != "UTC":
            self.choices = [*_zones(), (zone, zone)]
        return super().get_bound_field(form, field_name)


def _currency_field(**options: Any) -> forms.CharField:
    return forms.CharField(required=False, widget=forms.TextInput({"size": 4}), **options)


def _offer(field: Any, names: Iterable[str], blank: str | None = None) -> None:
    field.choices = [("", blank)] * (blank is not None) + [
        (name, name) for name in dict.fromkeys(names) if name
    ]


class FactsForm(EntryForm):
    """Facts that are one value each."""

    model = Facts

    def initial_from(self, known: Facts) -> dict[str, Any]:
        return {name: getattr(known, name) for name in known.model_fields_set}

    def changes(self) -> dict[Place, Any]:
        return {("facts", name): value or None for name, value in self.typed().items()}


class BusinessForm(FactsForm):
    company = forms.CharField(label="Name of the business", required=False, max_length=200)
    time_zone = ZoneField(help_text="The clock that callers and opening hours go by.")
    currency = _currency_field(help_text="A code such as USD or EUR.")


class InstructionsForm(FactsForm):
    instructions = TextField(
        "The agent's instructions",
        rows=8,
        help_text="Paste its system prompt. Prices, hours and rules in it count as true. "
        "A call that carries its own instructions is held to those.",
    )


class LocatedForm(EntryForm):
    def __init__(self, *args: Any, locations: Sequence[str] = (), **options: Any) -> None:
        super().__init__(*args, **options)
        if locations and "location" in self.fields:
            _offer(self.fields["location"], locations, "Everywhere")
        else:
            self.fields.pop("location", None)


class PriceForm(LocatedForm):
    model = Price
    name = forms.CharField(label="For", max_length=200)
    amount = AmountField(label="Price")
    up_to = AmountField(label="Up to", required=False)
    currency = _currency_field()
    location = forms.ChoiceField(label="Location", required=False)
    valid_from = day_field("From")
    valid_until = day_field("Until")


class HoursForm(LocatedForm):
    model = Hours
    days = forms.MultipleChoiceField(
        label="Days",
        choices=[(day, day.title()) for day in WEEKDAYS],
        widget=forms.CheckboxSelectMultiple,
    )
    opens = forms.CharField(
        label="Opens", widget=forms.TextInput({"size": 6, "placeholder": "8:30"})
    )
    closes = forms.CharField(
        label="Closes", widget=forms.TextInput({"size": 6, "placeholder": "17:00"})
    )
    location = forms.ChoiceField(label="Location", required=False)
    valid_from = day_field("From")
    valid_until = day_field("Until")

    def initial_from(self, known: Hours) -> dict[str, Any]:
        return as_written(known) | {
            "valid_from": known.valid_from,
            "valid_until": known.valid_until,
        }


class LocationForm(EntryForm):
    model = Location
    name = forms.CharField(label="Name", max_length=200)
    address = forms.CharField(label="Address", required=False)
    time_zone = ZoneField()


class NoteForm(EntryForm):
    model = Note
    text = TextField("Text", rows=1, required=True)
    valid_from = day_field("From")
    valid_until = day_field("Until")


class RuleForm(EntryForm):
    model = Rule
    text = TextField("Rule", required=True)
    check = forms.ChoiceField(
        label="Test without a model", required=False, choices=[("", "None"), *RULE_CHECKS.items()]
    )
    tool = forms.ChoiceField(label="Or require this tool", required=False)
    arguments = forms.CharField(
        label="Given these arguments",
        required=False,
        widget=forms.TextInput({"placeholder": "dob, postcode"}),
    )
    before = forms.MultipleChoiceField(
        label="Before these tools (none ticked: before every write)",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    valid_from = day_field("From")
    valid_until = day_field("Until")

    def __init__(self, *args: Any, tools: Sequence[str], **options: Any) -> None:
        super().__init__(*args, **options)
        names = [*tools, self.initial.get("tool", ""), *self.initial.get("before", ())]
        _offer(self.fields["tool"], names, "None")
        _offer(self.fields["before"], names)

    def initial_from(self, known: Rule) -> dict[str, Any]:
        if not (needed := known.requires):
            return dict(known)
        return dict(known) | dict(needed) | {"arguments": ", ".join(needed.arguments)}

    def typed(self) -> Entry:
        if not {"tool", "arguments", "before"} & {*self.changed_data}:
            return super().typed()
        data = self.cleaned_data
        needed = {
            "tool": data["tool"],
            "arguments": data["arguments"].replace(",", " ").split(),
            "before": data["before"],
        }
        stated = {key: value for key, value in needed.items() if value}
        return super().typed() | {"requires": stated if data["tool"] else None}

    def clean(self) -> None:
        data = self.cleaned_data
        if data.get("tool") and data["tool"] in data.get("before", ()):
            self.add_error("before", "A tool cannot come before itself.")
        elif not data.get("tool") and (data.get("before") or data.get("arguments")):
            self.add_error("tool", "Choose the tool that must come first.")
        super().clean()


class EmergencyForm(EntryForm):
    model = Emergency
    name = forms.CharField(label="Emergency", max_length=200)
    response = TextField("What the agent must do", rows=3)
    cues = LinesField("Callers say (one a line)", 3)
    advice_cues = LinesField("Good advice says (one a line)", 3)


@role_required(Role.ADMIN)
def facts(request: Request) -> HttpResponse:
    editing = Editing.of(request)
    rubric, known = editing.opened.rubric, editing.opened.source.document.get("facts", {})

    def rows(key: str, form: type[EntryForm], **options: Any) -> EntryList:
        return EntryList.of(form, ("facts", key), known.get(key, []), editing.data, **options)

    places = [location.name for location in rubric.facts.locations]
    parts: dict[str, Part] = {
        "business": BusinessForm(editing.data, entry=known),
        "prices": rows("prices", PriceForm, locations=places),
        "hours": rows("hours", HoursForm, locations=places),
        "locations": rows("locations", LocationForm),
        "rules": rows(
            "rules", RuleForm, tools=[*rubric.tools, *unlisted_tools(editing.agent, rubric)]
        ),
        "emergencies": rows("emergencies", EmergencyForm),
        "service_area": rows("service_area", NoteForm),
        "notes": rows("notes", NoteForm),
    }
    return editing.forms("rubric/facts.html", parts, note="Changed the facts")
