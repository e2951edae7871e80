"""The repeating parts of the scenario form. A row that is not touched keeps its JSON exactly."""

import json
from collections.abc import Iterator
from datetime import datetime
from typing import Any, ClassVar

from django import forms
from django.forms import BaseFormSet, formset_factory

from qa.web.fields import Json, LinesField, set_choices
from qa.web.scenarios.wording import FAULT_KINDS, WRITE_RULES, describe_visit, visits
from qa.web.templatetags.components import words
from scoring.domains.home_services.tool_names import visit_key
from scoring.rubric import Rubric
from scoring.scenarios.scenario import Scenario
from scoring.values import moment

MAX_ROWS = 300
ONCE = "once"


class MomentField(forms.DateTimeField):
    """On the business's clock, which the view makes the current time zone."""

    widget = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")


class PairsField(LinesField):
    """A `name = value` on each line."""

    def clean(self, value: Any) -> Any:
        pairs = [line.partition("=") for line in super().clean(value)]
        if not all(name.strip() and sign for name, sign, _ in pairs):
            raise forms.ValidationError("Write each line as name = value.")
        values = {name.strip(): text.strip() for name, _, text in pairs}
        if len(values) < len(pairs):
            raise forms.ValidationError("Give each name once.")
        return values


def typed(text: str) -> Any:
    """A number, list or operator if it reads as one, and otherwise the text itself."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def as_typed(value: Any) -> str:
    is_plain = isinstance(value, str) and typed(value) == value and value == " ".join(value.split())
    return value if is_plain else json.dumps(value, ensure_ascii=False)


class Row(forms.Form):
    legend: ClassVar[str]

    def __init__(self, *args: Any, document: Scenario, rubric: Rubric, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.document, self.rubric = document, rubric
        self.item: Json = dict(self.initial)
        self.prepare()
        self.initial = self.shown(self.item) if self.item else {}
        for name, field in self.fields.items():
            field.widget.attrs["aria-label"] = f"{self.legend}: {self[name].label}"

    def prepare(self) -> None:
        """Fill in the choices that depend on the scenario."""

    def shown(self, item: Json) -> Json:
        moments = (name for name, field in self.fields.items() if isinstance(field, MomentField))
        return item | {name: moment(item.get(name), self.rubric.facts) for name in moments}

    def edited(self) -> Json:
        changed = {name: self.cleaned_data[name] for name in self.changed_data if name != "DELETE"}
        return {key: value for key, value in (self.item | changed).items() if value is not None}

    def choose(self, name: str, choices: dict[Any, str]) -> None:
        set_choices(self, name, {"": "", **choices})


class WriteRow(Row):
    legend = "Write"
    rule = forms.ChoiceField()
    operation = forms.ChoiceField()
    visit = forms.TypedChoiceField(label="Appointment", required=False, coerce=int)
    start = MomentField(label="Time", required=False)
    others = PairsField(label="Other fields")

    def prepare(self) -> None:
        writes = [name for name, tool in self.document.signatures.items() if tool.writes]
        self.choose("rule", WRITE_RULES | {ONCE: "Writes once"})
        self.choose("operation", {name: words(name) for name in writes})
        self.visits = {visit.appointment_id: visit for visit in visits(self.document)}
        self.choose("visit", {k: describe_visit(v, self.rubric) for k, v in self.visits.items()})
        if self.document.world:
            del self.fields["visit"]

    def shown(self, item: Json) -> Json:
        fields, key = dict(item.get("fields", {})), visit_key(item["operation"])
        named = [pk for pk, visit in self.visits.items() if getattr(visit, key) == fields.get(key)]
        start = moment(fields.get("start"), self.rubric.facts)
        others = {k: v for k, v in fields.items() if not {key: named, "start": start}.get(k)}
        lines = "\n".join(f"{name} = {as_typed(value)}" for name, value in others.items())
        return item | {"visit": next(iter(named), None), "start": start, "others": lines}

    def edited(self) -> Json:
        data, fields = self.cleaned_data, {}
        if data.get("visit"):
            key = visit_key(data["operation"])
            fields[key] = getattr(self.visits[data["visit"]], key)
        if isinstance(data["start"], datetime):
            fields["start"] = data["start"].isoformat()
        fields |= {name: typed(text) for name, text in data["others"].items()}
        return {"rule": data["rule"], "operation": data["operation"], "fields": fields}

    def clean(self) -> None:
        data = self.cleaned_data
        if data.get("rule") == ONCE and any(map(data.get, ("visit", "start", "others"))):
            raise forms.ValidationError("“Writes once” counts an operation, and takes no fields.")


class FaultRow(Row):
    legend = "Fault"
    operation = forms.ChoiceField()
    kind = forms.ChoiceField(label="What happens")
    on_call = forms.IntegerField(label="On call number (empty: all)", required=False, min_value=1)
    delay_ms = forms.IntegerField(label="Delay (ms)", required=False, min_value=0)

    def prepare(self) -> None:
        names = self.document.signatures
        self.choose("operation", {"*": "Everything"} | {name: words(name) for name in names})
        self.choose("kind", FAULT_KINDS)


class SlotRow(Row):
    legend = "Open slot"
    start = MomentField()
    end = MomentField()


class CustomerRow(Row):
    legend = "Customer"
    customer_id = forms.IntegerField(label="Id")
    name = forms.CharField(max_length=200)
    phone = forms.CharField(required=False, max_length=200)
    street = forms.CharField(label="First address", required=False, max_length=200)

    def shown(self, item: Json) -> Json:
        return item | {"street": next((at["street"] for at in item.get("locations", ())), "")}

    def edited(self) -> Json:
        item = super().edited()
        if (street := item.pop("street", None)) is not None:
            first, *rest = item.get("locations") or [{"location_id": item["customer_id"]}]
            item["locations"] = [first | {"street": street}, *rest] if street else rest
        return item


class VisitRow(Row):
    legend = "Appointment"
    appointment_id = forms.IntegerField(label="Id")
    customer_id = forms.IntegerField(label="Customer’s id")
    job_type = forms.CharField(label="Service", max_length=200)
    start = MomentField()
    end = MomentField()

    def edited(self) -> Json:
        return {"job_id": self.cleaned_data["appointment_id"]} | super().edited()


class Rows(BaseFormSet):  # type: ignore[type-arg]
    def add_fields(self, form: Row, index: int | None) -> None:
        super().add_fields(form, index)
        if "DELETE" in form.fields:
            form.fields["DELETE"].widget.attrs["aria-label"] = f"{form.legend}: remove"

    def items(self) -> Iterator[Json]:
        for form in self.forms:
            if form.has_changed():
                if not form.cleaned_data.get("DELETE"):
                    yield form.edited()
            elif form.item:
                yield form.item


def rows(row: type[Row], prefix: str, items: list[Json], data: Any, **context: Any) -> Rows:
    factory = formset_factory(row, Rows, can_delete=True, can_delete_extra=False, max_num=MAX_ROWS)
    formset = factory(data, prefix=prefix, initial=items, form_kwargs=context)
    assert isinstance(formset, Rows)
    return formset
