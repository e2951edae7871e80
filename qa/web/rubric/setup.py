"""Set-up: what the agent's own calls show, for an admin to confirm or correct."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse, QueryDict
from django.utils.translation import get_language_info

from qa.accounts.models import Role
from qa.agents.elevenlabs import live_instructions
from qa.agents.judges import judge_kind
from qa.calls.models import Call
from qa.calls.survey import SURVEYED_CALLS, surveyed_calls
from qa.web.access import Request, role_required
from qa.web.fields import LinesField, TextField
from qa.web.rubric.change import Editing, Part
from qa.web.rubric.criteria import new_key
from qa.web.rubric.entries import EntryForm
from qa.web.rubric.facts import BusinessForm, HoursForm, InstructionsForm, PriceForm
from qa.web.rubric.tools import ToolForms
from scoring.domains import TEMPLATES
from scoring.drafting.rubric import as_written
from scoring.drafting.survey import Stated, survey
from scoring.errors import InputError
from scoring.fingerprint import fingerprint
from scoring.rubric import Intent
from scoring.rubric_text import Place, RubricText
from scoring.speech.figures import LANGUAGES


class StatedForms:
    """Prices or hours that were said. One becomes a fact only when it is ticked."""

    def __init__(
        self,
        data: QueryDict | None,
        form: type[EntryForm],
        key: str,
        found: Sequence[Stated[Any]],
        source: RubricText,
    ) -> None:
        self.key, self.known = key, source.document.get("facts", {}).get(key, [])
        self.rows: list[tuple[Stated[Any], EntryForm]] = []
        for stated in found:
            prefix = f"{key}-{fingerprint(stated.fact)[:8]}"
            is_sent = data is not None and any(name.startswith(prefix) for name in data)
            row = form(
                data if is_sent else None,
                entry=as_written(stated.fact),
                prefix=prefix,
                empty_permitted=True,
            )
            del row.fields["valid_from"], row.fields["valid_until"]
            row.fields["confirmed"] = forms.BooleanField(label="Confirm", required=False)
            row.order_fields(["confirmed"])
            self.rows.append((stated, row))

    @property
    def spoken(self) -> list[tuple[Stated[Any], EntryForm]]:
        return [pair for pair in self.rows if not pair[0].is_instructed]

    @property
    def instructed(self) -> list[tuple[Stated[Any], EntryForm]]:
        return [pair for pair in self.rows if pair[0].is_instructed]

    @property
    def instructed_were_changed(self) -> bool:
        return any(row.is_bound and row.has_changed() for _, row in self.instructed)

    def is_valid(self) -> bool:
        return not any(row.errors for _, row in self.rows)

    def changes(self) -> dict[Place, Any]:
        entries = (
            row.written()
            for _, row in self.rows
            if row.is_bound and "confirmed" in row.changed_data
        )
        facts = list(self.known)
        for entry in entries:
            facts += [entry] * (entry not in facts)
        return {("facts", self.key): facts} if facts != self.known else {}


class IntentForm(EntryForm):
    model = Intent
    wording = TextField("What the caller wants", required=True)
    cues = LinesField(
        "Phrases that show it", 2, help_text="One a line, for calls that are misread."
    )


class IntentForms:
    """One for each of the rubric's intents, and one for an intent that it lacks."""

    def __init__(self, data: QueryDict | None, source: RubricText, counts: dict[str, int]) -> None:
        self.known = source.document["intents"]
        self.rows = [
            (
                name,
                counts.get(name, 0),
                IntentForm(data, entry=self.known[name], prefix=f"intent-{name}"),
            )
            for name in sorted(self.known, key=lambda name: -counts.get(name, 0))
        ]
        self.new = IntentForm(
            data, prefix="new-intent", empty_permitted=True, use_required_attribute=False
        )
        self.new.fields["name"] = forms.CharField(label="Name", max_length=50)
        self.new.order_fields(["name"])

    def is_valid(self) -> bool:
        return all(form.is_valid() for form in (self.new, *(form for *_, form in self.rows)))

    def changes(self) -> dict[Place, Any]:
        changed = {name: form for name, _, form in self.rows}
        if self.new.has_changed():
            changed[new_key(self.new.cleaned_data["name"], self.known, "intent")] = self.new
        return {
            ("intents", name): form.written()
            for name, form in changed.items()
            if form.has_changed()
        }


class TradeForm(forms.Form):
    template = forms.ChoiceField(
        label="Trade",
        choices=[(name, name.replace("-", " ").capitalize()) for name in TEMPLATES],
        help_text="A template adds the trade's own intents, outcomes and emergencies.",
    )

    def changes(self) -> dict[Place, Any]:
        return {}


@role_required(Role.ADMIN)
def setup(request: Request) -> HttpResponse:
    editing = Editing.of(request)
    if "pull" in request.POST:
        request.POST = _with_live_instructions(editing)  # type: ignore[assignment]
    data, source = editing.data, editing.opened.source
    rubric, known = source.rubric, source.document.get("facts", {})
    found = survey(surveyed_calls(editing.agent), rubric)
    counts = _intent_counts(editing)
    parts: dict[str, Part] = {
        "instructions": InstructionsForm(data, entry=known),
        "tools": ToolForms(data, found.tools, rubric),
        "prices": StatedForms(data, PriceForm, "prices", found.prices, source),
        "hours": StatedForms(data, HoursForm, "hours", found.hours, source),
        "business": BusinessForm(data, entry=known),
        "intents": IntentForms(data, source, counts),
    }
    start = None
    if source.extends in TEMPLATES:
        parts["trade"] = trade = TradeForm(data, initial={"template": source.extends})
        if trade.is_valid() and trade.has_changed():
            start = editing.current.source.with_template(trade.cleaned_data["template"])
    return editing.forms(
        "rubric/setup.html",
        parts,
        note="Set-up",
        start=start,
        found=found,
        facts=rubric.facts,
        is_local=judge_kind(editing.agent) == "local",
        languages=[
            (_language_name(tag), count, tag in (None, *LANGUAGES))
            for tag, count in found.languages
        ],
    )


def _with_live_instructions(editing: Editing) -> QueryDict:
    """What was typed, with the platform's prompt filled in, to be shown again."""
    data = editing.request.POST.copy()
    del data["pull"]
    data["back"] = ""
    try:
        data["instructions"] = live_instructions(editing.agent)
    except InputError as error:
        messages.error(editing.request, str(error))
    else:
        messages.success(
            editing.request, "The live prompt is filled in below. It is not saved yet."
        )
    return data


def _intent_counts(editing: Editing) -> dict[str, int]:
    latest = editing.agent.calls.sealed().live().order_by("-pk").values("pk")[:SURVEYED_CALLS]
    calls = Call.objects.filter(pk__in=latest).open_to(editing.request.user)
    return dict(calls.values_list("intent").annotate(Count("pk")).order_by())


def _language_name(tag: str | None) -> str:
    try:
        return str(get_language_info(tag.lower())["name"]) if tag else "Too little speech to tell"
    except KeyError:
        return str(tag)
