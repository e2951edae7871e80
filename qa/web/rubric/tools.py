"""The forms that say what each tool does, and which keys hold what."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from django import forms
from django.http import HttpResponse, QueryDict

from qa.accounts.models import Role
from qa.calls.survey import surveyed_calls
from qa.web.access import Request, role_required
from qa.web.fields import LinesField, set_choices
from qa.web.rubric.change import Editing, Part
from qa.web.rubric.entries import Entry, EntryForm
from qa.web.templatetags.components import words
from scoring.drafting.survey import SeenTool, seen_tools
from scoring.fingerprint import fingerprint
from scoring.inference import infer_fields
from scoring.rubric import Rubric
from scoring.rubric_text import Place
from scoring.tools import Fields, ResultTest, Tool

_TESTS = "One a line: job_id, or status = ok, booked, or message contains confirmed."
_ROLES = {
    "customer": "The customer's id",
    "record": "A booking's or order's id",
    "location": "A location's id",
    "address": "An address",
    "phone": "A phone number",
    "service": "The service",
    "start": "A start time",
    "end": "An end time",
    "incidental": "Ignored in finding duplicates",
}


def _meanings(rubric: Rubric) -> dict[str, str]:
    """What a tool can mean under this rubric, as meaning:operation:finds, with the menu's words."""
    finds = {"add_customer": "customer"}
    return {
        "lookup::customer": "Looks up the customer",
        "lookup::record": "Looks up a booking or order",
        "lookup::": "Looks up something else",
        "availability::": "Checks availability",
        **{
            f"write:{name}:{finds.get(name, '')}": f"Writes: {words(name).lower()}"
            for name in rubric.operations
        },
        "write::": "Writes something else",
        "transfer::": "Transfers to a person",
        "other::": "Has no bearing on the score",
    }


def _spelled(test: ResultTest) -> str:
    if test.equals:
        return f"{test.field} = {', '.join(map(str, test.equals))}".strip()
    return f"{test.field} contains {test.contains}".strip() if test.contains else test.field


def _read_test(line: str) -> Entry:
    key, *rest = re.split(r"\s*(=|\bcontains\b)\s*", line, maxsplit=1)
    test: Entry = {"field": key} if key else {}
    if " " in key or (rest and not rest[1].strip(", =")):
        raise forms.ValidationError(f"“{line}” is not a test. {_TESTS}")
    if rest and rest[0] == "=":
        return test | {
            "equals": [part.strip() for part in rest[1].lstrip("=").split(",") if part.strip()]
        }
    return test | {"contains": rest[1]} if rest else test


class ToolForm(EntryForm):
    model = Tool
    confirmed = forms.BooleanField(required=False)
    does = forms.ChoiceField(required=False)
    succeeds_when = LinesField("It worked when its result has", 2, help_text=_TESTS)
    fails_when = LinesField(
        "It failed when its result has", 2, help_text="Usual errors need no line."
    )

    def __init__(self, data: QueryDict | None, seen: SeenTool, rubric: Rubric) -> None:
        self.seen, self.is_listed = seen, seen.name in rubric.tools
        known = rubric.tools.get(seen.name) or seen.inferred
        entry = known.model_dump(mode="json", exclude_defaults=True) if known else None
        prefix = f"tool-{fingerprint(seen.name)[:8]}"
        # A tool that turned up after the page was opened has no row in what was sent.
        super().__init__(
            data if data and f"{prefix}-does" in data else None, entry=entry, prefix=prefix
        )
        meanings = _meanings(rubric)
        if known and self.initial["does"] not in meanings:
            parts = (known.operation, known.finds and f"finds the {known.finds}")
            meanings[self.initial["does"]] = (
                f"{words(known.meaning)}: {', '.join(filter(None, parts))}"
            )
        blank = "Leave it to be inferred" if self.is_listed else "Not sure"
        set_choices(self, "does", {"": blank, **meanings})
        self.fields["does"].widget.attrs["aria-label"] = f"What {seen.name} does"
        self.fields["confirmed"].widget.attrs["aria-label"] = f"Confirm {seen.name}"

    def initial_from(self, known: Tool) -> dict[str, Any]:
        return {
            "does": f"{known.meaning}:{known.operation or ''}:{known.finds or ''}",
            "succeeds_when": [*map(_spelled, known.succeeds_when)],
            "fails_when": [*map(_spelled, known.fails_when)],
        }

    def clean_succeeds_when(self) -> list[Entry]:
        return [*map(_read_test, self.cleaned_data["succeeds_when"])]

    def clean_fails_when(self) -> list[Entry]:
        return [*map(_read_test, self.cleaned_data["fails_when"])]

    def typed(self) -> Entry:
        parts = self.cleaned_data["does"].split(":")
        return dict(zip(("meaning", "operation", "finds"), parts, strict=True)) | super().typed()

    def clean(self) -> None:
        if self.cleaned_data.get("does"):
            super().clean()
        elif self.cleaned_data.get("confirmed"):
            self.add_error("does", "Choose what it does, or take the tick off.")


class ToolForms:
    """A tool that the rubric does not list stays inferred unless it is ticked."""

    def __init__(self, data: QueryDict | None, seen: Sequence[SeenTool], rubric: Rubric) -> None:
        self.rows = [ToolForm(data, tool, rubric) for tool in seen]

    def __iter__(self) -> Iterator[ToolForm]:
        return iter(self.rows)

    @property
    def has_inferred(self) -> bool:
        return any(row.seen.inferred and not row.is_listed for row in self.rows)

    def is_valid(self) -> bool:
        return not any(row.errors for row in self.rows)

    def changes(self) -> dict[Place, Any]:
        return {
            ("tools", row.seen.name): row.written() if row.cleaned_data["does"] else None
            for row in self.rows
            if row.is_bound
            and (row.has_changed() if row.is_listed else row.cleaned_data["confirmed"])
        }


class RolesForm(forms.Form):
    def __init__(self, data: QueryDict | None, listed: Fields, inferred: Fields) -> None:
        super().__init__(
            data, prefix="role", initial={role: ", ".join(keys) for role, keys in listed}
        )
        for role, keys in inferred:
            hint = f"Inferred: {', '.join(keys)}" if keys else ""
            self.fields[role] = forms.CharField(
                label=_ROLES.get(role, words(role)), required=False, help_text=hint
            )

    def changes(self) -> dict[Place, Any]:
        typed = {role: self.cleaned_data[role].split(",") for role in self.changed_data}
        return {
            ("fields", role): [key.strip() for key in keys if key.strip()]
            for role, keys in typed.items()
        }


@role_required(Role.ADMIN)
def tools(request: Request) -> HttpResponse:
    editing = Editing.of(request)
    rubric, calls = editing.opened.rubric, surveyed_calls(editing.agent)
    seen = {tool.name: tool for tool in seen_tools(calls, rubric)}
    unused = [SeenTool(name, 0, None, "", None) for name in rubric.tools if name not in seen]
    inferred = infer_fields(use for call in calls for use in call.tool_calls or ())
    parts: dict[str, Part] = {
        "tools": ToolForms(editing.data, [*seen.values(), *unused], rubric),
        "roles": RolesForm(editing.data, rubric.fields, inferred),
    }
    return editing.forms("rubric/tools.html", parts, note="Changed the tools")
