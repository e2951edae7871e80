"""A scenario as a form. What the form does not show, such as a world, is kept as it is."""

from typing import Any

from django import forms
from django.http import QueryDict

from qa.web.fields import Json, LinesField, TextField, set_choices
from qa.web.scenarios import rows
from qa.web.scenarios.rows import ONCE, MomentField, PairsField
from qa.web.scenarios.wording import WRITE_RULES
from qa.web.scenarios.world import shown_world
from qa.web.templatetags.components import words
from scoring.errors import InputError
from scoring.rubric import Rubric
from scoring.scenarios.document import validate
from scoring.scenarios.manners import VARIATIONS, title
from scoring.scenarios.scenario import MAX_CALLER_TURNS, Scenario

_LABELS = ("name", "description", "safety_critical", "intent", "clock", "caller_phone")
_CALLER = ("caller", "goal", "facts", "lines", "max_turns")


class DetailsForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="Lower-case letters, digits and hyphens.")
    description = TextField()
    intent = forms.ChoiceField(required=False)
    tags = forms.CharField(required=False, help_text="The criteria and paths that it covers.")
    safety_critical = forms.BooleanField(
        label="Safety-critical", required=False, help_text="The gate is stricter with it."
    )
    clock = MomentField(label="Time of the call")
    caller_phone = forms.CharField(label="Caller ID", required=False, max_length=200)
    caller = forms.ChoiceField(
        label="The caller",
        widget=forms.RadioSelect,
        choices={
            "goal": "Pursues a goal, and answers what the agent asks",
            "lines": "Says fixed lines, whatever the agent replies",
        },
    )
    goal = TextField()
    facts = PairsField(rows=5, help_text="One on each line, such as: time = Friday at one")
    max_turns = forms.IntegerField(
        label="Turns allowed", required=False, min_value=1, max_value=MAX_CALLER_TURNS
    )
    lines = LinesField(rows=7, help_text="One turn on each line.")
    variations = forms.MultipleChoiceField(
        label="Also run it with these callers", required=False, widget=forms.CheckboxSelectMultiple
    )
    no_writes = forms.BooleanField(label="Nothing may be written", required=False)
    says = LinesField(label="The agent says", help_text="A phrase a line. Put | between choices.")
    never_says = LinesField(label="The agent never says")
    outcome = forms.ChoiceField(required=False)
    never_fires = forms.MultipleChoiceField(
        label="No finding of", required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, data: QueryDict | None, document: Scenario, rubric: Rubric, **spare: str):
        super().__init__(data, initial=spare | _initial(document))
        intents = dict.fromkeys(filter(None, (*rubric.intents, document.intent)))
        set_choices(self, "intent", {"": ""} | {name: words(name) for name in intents})
        outcomes = filter(None, (*rubric.outcome_names, document.expect.outcome))
        set_choices(self, "outcome", {"": "Any"} | {name: words(name) for name in outcomes})
        set_choices(
            self, "never_fires", {name: item.title for name, item in rubric.criteria.items()}
        )
        set_choices(self, "variations", VARIATIONS | {it: title(it) for it in document.variations})
        for name in (*_CALLER, "variations") if document.request else ():
            del self.fields[name]

    def apply(self, data: Json) -> None:
        """Only changed fields are written, so an untouched one never loses its exact form."""
        cleaned, changed = self.cleaned_data, set(self.changed_data)
        values = cleaned | {
            "intent": cleaned["intent"] or None,
            "caller_phone": cleaned["caller_phone"] or None,
            "outcome": cleaned["outcome"] or None,
            "tags": [tag.strip() for tag in cleaned["tags"].split(",") if tag.strip()],
            "says": [_phrases(line) for line in cleaned["says"]],
        }
        data |= {name: values[name] for name in changed & {*_LABELS, "tags", "variations"}}
        expected = changed & {"says", "never_says", "outcome", "never_fires"}
        data["expect"] |= {name: values[name] for name in expected}
        if changed & set(_CALLER):
            spoken, before = cleaned["caller"], data["conversation"]
            data["conversation"] = {
                name: before[name] if name in before and name not in changed else values[name]
                for name in (spoken, "facts", "max_turns")
                if values[name]
            }


class ScenarioForm:
    def __init__(
        self, data: QueryDict | None, document: Scenario, rubric: Rubric, **spare: str
    ) -> None:
        """`spare` fills the goal or the lines, whichever the scenario does not use."""
        self._document = document
        source = document.to_json()
        crm = source.get("crm", {})
        customers = crm.get("customers", [])
        visits = [
            visit | {"customer_id": customer["customer_id"]}
            for customer in customers
            for visit in customer.get("appointments", ())
        ]

        def of(row: type[rows.Row], prefix: str, items: list[Json]) -> rows.Rows:
            return rows.rows(row, prefix, items, data, document=document, rubric=rubric)

        self.details = DetailsForm(data, document, rubric, **spare)
        self.writes = of(rows.WriteRow, "writes", _write_rows(source["expect"].get("writes", {})))
        self.faults = of(rows.FaultRow, "faults", source.get("faults", []))
        self.world = document.world and shown_world(document.world, rubric)
        self.slots = of(rows.SlotRow, "slots", crm.get("slots", []))
        self.customers = of(rows.CustomerRow, "customers", customers)
        self.visits = of(rows.VisitRow, "visits", visits)

    def document(self) -> Scenario:
        """The edited scenario, or `InputError`."""
        crm = () if self.world else (self.slots, self.customers, self.visits)
        are_valid = [part.is_valid() for part in (self.writes, self.faults, *crm)]
        if not (self.details.is_valid() and all(are_valid)):
            raise InputError("Some fields need another look; they are marked below.")
        data = self._document.to_json()
        self.details.apply(data)
        data["faults"] = list(self.faults.items())
        if crm:
            edited = {"slots": list(self.slots.items()), "customers": self._customers()}
            data["crm"] = data.get("crm", {}) | edited
        data["expect"]["writes"] = self._writes(data["expect"].get("writes", {}))
        return validate(Scenario, data)

    def _customers(self) -> list[Json]:
        customers: list[Json] = [item | {"appointments": []} for item in self.customers.items()]
        by_id = {customer["customer_id"]: customer for customer in customers}
        for visit in map(dict, self.visits.items()):
            if (owner := visit.pop("customer_id")) not in by_id:
                raise InputError(
                    f"Appointment {visit['appointment_id']}: no customer has id {owner}."
                )
            by_id[owner]["appointments"].append(visit)
        return customers

    def _writes(self, before: Json) -> Json:
        counts = {name: count for name, count in before.get("count", {}).items() if count != 1}
        writes: Json = {"ignore": before.get("ignore", []), "count": counts}
        for item in map(dict, self.writes.items()):
            if (rule := item.pop("rule")) == ONCE:
                counts[item["operation"]] = 1
            else:
                writes.setdefault(rule, []).append(item)
        if self.details.cleaned_data["no_writes"]:
            if "exactly" in writes:
                raise InputError(
                    "Untick “Nothing may be written”, or remove the “Writes only” rows."
                )
            writes["exactly"] = []
        return writes


def _initial(document: Scenario) -> dict[str, Any]:
    expect, talk = document.expect, document.conversation
    initial = {name: getattr(document, name) for name in _LABELS} | {
        "tags": ", ".join(document.tags),
        "variations": list(document.variations),
        "no_writes": expect.writes.exactly == (),
        "says": "\n".join(it if isinstance(it, str) else " | ".join(it) for it in expect.says),
        "never_says": "\n".join(expect.never_says),
        "outcome": expect.outcome,
        "never_fires": list(expect.never_fires),
    }
    if talk:
        spoken = {"lines": one_a_line(talk.lines)} if talk.lines else {"goal": talk.goal}
        facts = one_a_line([f"{name} = {value}" for name, value in talk.facts.items()])
        initial |= spoken | {"caller": next(iter(spoken)), "facts": facts}
        initial["max_turns"] = talk.max_turns
    return initial


def one_a_line(texts: tuple[str, ...] | list[str]) -> str:
    return "\n".join(" ".join(text.split()) for text in texts)


def _phrases(line: str) -> str | list[str]:
    return [phrase.strip() for phrase in line.split("|")] if "|" in line else line


def _write_rows(writes: Json) -> list[Json]:
    listed = [item | {"rule": rule} for rule in WRITE_RULES for item in writes.get(rule, ())]
    counted = writes.get("count", {}).items()
    return listed + [{"rule": ONCE, "operation": name} for name, count in counted if count == 1]
