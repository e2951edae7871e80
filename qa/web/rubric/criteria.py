"""The forms for one criterion, and for the weights and limits that turn findings into a score."""

from collections.abc import Collection
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse, QueryDict
from django.utils.text import slugify

from qa.accounts.models import Role
from qa.web.access import Request, role_required
from qa.web.fields import LinesField, TextField, set_choices, whole_number
from qa.web.overview.topics import criterion_from_topic
from qa.web.rubric.change import Editing
from qa.web.rubric.entries import EntryForm, whole
from qa.web.templatetags.components import words
from scoring.errors import InputError
from scoring.rubric import CAP_LIMIT, Criterion, Rubric, load_rubric
from scoring.rubric_text import Place, RubricText

FEWEST_EXAMPLES = 3


def new_key(title: str, taken: Collection[str], fallback: str) -> str:
    """A name for the YAML, from a title in any script."""
    stem = slugify(title).replace("-", "_").lstrip("0123456789_")[:50] or fallback
    names = (stem if n == 1 else f"{stem}_{n}" for n in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)


class CriterionForm(EntryForm):
    model = Criterion
    is_on = forms.BooleanField(label="Check calls for this", required=False)
    title = forms.CharField(label="Title", max_length=100)
    wording = TextField(
        "What counts", 4, required=True, help_text="Reviewers and a model judge go by these words."
    )
    dimension = forms.ChoiceField(label="Dimension")
    points = forms.FloatField(label="Points lost", min_value=0, max_value=100)
    each = forms.BooleanField(label="Each time it happens, not once a call", required=False)
    cap = forms.FloatField(
        label="Cap",
        required=False,
        min_value=0,
        help_text=f"The most that such a call can score, under {CAP_LIMIT}. Empty for none.",
    )
    speaker = forms.ChoiceField(
        label="Who says it",
        required=False,
        choices=[("agent", "The agent"), ("caller", "The caller"), ("", "Either")],
    )
    examples = LinesField(
        "Sentences that show it",
        5,
        help_text=f"At least {FEWEST_EXAMPLES}, one a line, in varied words. "
        "The local judge finds others that mean the same.",
    )
    look_alikes = LinesField("Sentences that come near, and are fine", 4)
    cues = LinesField("Phrases that always count", 2, help_text="One a line, in any language.")

    def __init__(self, data: QueryDict | None, source: RubricText, key: str | None) -> None:
        self.key, self.rubric = key, source.rubric
        entry = source.document["criteria"].get(key) or source.inherited.get("criteria", {}).get(
            key
        )
        if key and not entry:
            raise Http404
        super().__init__(data, entry=entry)
        self.initial["is_on"] = key in self.rubric.criteria
        self.initial["speaker"] = self.initial.get("speaker") or ""
        set_choices(self, "dimension", {name: words(name) for name in self.rubric.dimensions})
        self.is_own = key not in load_rubric().criteria
        if key is None:
            self.entry = {"decided_by": "judge", "speaker": "agent"}
            self.initial["speaker"] = "agent"
            del self.fields["is_on"]
        if not self.is_own and self.entry["decided_by"] != "judge":
            for name in ("speaker", "examples", "look_alikes", "cues"):
                del self.fields[name]

    def clean_examples(self) -> list[str]:
        examples: list[str] = self.cleaned_data["examples"]
        if "examples" in self.changed_data and 0 < len(examples) < FEWEST_EXAMPLES:
            raise forms.ValidationError(
                f"Give at least {FEWEST_EXAMPLES}, so that their meaning shows."
            )
        return examples

    def changes(self) -> dict[Place, Any]:
        if self.key is None:
            key = new_key(
                self.cleaned_data["title"], self.rubric.criteria | load_rubric().criteria, "own"
            )
            return {("criteria", key): self.written()}
        return {("criteria", self.key): self.written() if self.cleaned_data["is_on"] else None}


class WeightsForm(forms.Form):
    """A field is named for its place in the rubric."""

    def __init__(self, data: QueryDict | None, rubric: Rubric) -> None:
        super().__init__(data)
        numbers = {
            **{
                f"weights.{name}": (words(name), rubric.weights[name]) for name in rubric.dimensions
            },
            **{f"bands.{name}": (f"{words(name)} from", floor) for name, floor in rubric.bands},
            "latency.slow_turn_s": ("A slow turn, in seconds", rubric.latency.slow_turn_s),
            "latency.dead_air_s": ("Dead air, in seconds", rubric.latency.dead_air_s),
            "latency.stop_s": ("To stop when interrupted, in seconds", rubric.latency.stop_s),
        }
        for name, (label, value) in numbers.items():
            self.fields[name] = forms.FloatField(label=label, min_value=0, initial=whole(value))

    def sections(self) -> dict[str, list[forms.BoundField]]:
        titles = {"weights": "Weights", "bands": "Bands", "latency": "Latency"}
        return {
            title: [field for field in self if field.name.startswith(f"{key}.")]
            for key, title in titles.items()
        }

    def changes(self) -> dict[Place, Any]:
        return {
            tuple(name.split(".")): whole(self.cleaned_data[name]) for name in self.changed_data
        }


@role_required(Role.ADMIN)
def criterion(request: Request, key: str | None = None) -> HttpResponse:
    editing = Editing.of(request)
    form = CriterionForm(editing.data, editing.opened.source, key)
    if not key and not editing.data and (topic := whole_number(request.GET, "topic")):
        try:
            form.initial.update(criterion_from_topic(request, topic))
        except InputError as error:
            messages.warning(request, str(error))
    note = f"Changed {key}" if key else "Added a criterion"
    return editing.forms("rubric/criterion.html", {"form": form}, note=note)


@role_required(Role.ADMIN)
def weights(request: Request) -> HttpResponse:
    editing = Editing.of(request)
    form = WeightsForm(editing.data, editing.opened.rubric)
    return editing.forms("rubric/weights.html", {"form": form}, note="Changed the weights")
