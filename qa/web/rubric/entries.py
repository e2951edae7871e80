"""Forms for one entry of a rubric, such as a price, and for a list of them."""

from collections.abc import Sequence
from datetime import date
from typing import Any, ClassVar

from django import forms
from django.http import QueryDict
from django.utils.text import capfirst
from pydantic import ValidationError

from scoring.rubric_text import Place
from scoring.section import Section
from scoring.typed_values import read_amount
from scoring.typed_yaml import plain_cause

Entry = dict[str, Any]


class AmountField(forms.CharField):
    widget = forms.TextInput({"inputmode": "decimal", "size": 7})

    def clean(self, value: Any) -> float | None:
        if not (text := super().clean(value)):
            return None
        try:
            return read_amount(text.removeprefix("$"))
        except ValueError as error:
            raise forms.ValidationError(f"This {error}.") from None

    def prepare_value(self, value: Any) -> Any:
        return f"{value:.2f}".removesuffix(".00") if isinstance(value, int | float) else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)


def day_field(label: str) -> forms.DateField:
    return forms.DateField(
        label=label, required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d")
    )


class EntryForm(forms.Form):
    """Its fields are named for the keys of `model`. Keys that are not changed stay as typed."""

    model: ClassVar[type[Section]]
    use_required_attribute = False

    def __init__(self, *args: Any, entry: Entry | None = None, **options: Any) -> None:
        self.entry = entry or {}
        if entry is not None:
            options["initial"] = self.initial_from(self.model.model_validate(entry))
        super().__init__(*args, **options)

    def initial_from(self, known: Any) -> dict[str, Any]:
        return {name: whole(value) for name, value in known}

    def typed(self) -> Entry:
        """The keys that were changed."""
        names = (name for name in self.changed_data if name in self.model.model_fields)
        return {name: self.cleaned_data[name] for name in names}

    def written(self) -> Entry:
        typed = {name: _as_json(value) for name, value in self.typed().items()}
        blank = {name for name, value in typed.items() if value is False or value in (None, "", [])}
        return {name: value for name, value in (self.entry | typed).items() if name not in blank}

    def clean(self) -> None:
        if self.errors:
            return
        try:
            self.model.model_validate(self.written())
        except ValidationError as error:
            for item in error.errors():
                name, cause = str(item["loc"][0]) if item["loc"] else "", plain_cause(item)
                words = f"This {cause}" if cause.startswith(("should", "is ")) else capfirst(cause)
                self.add_error(name if name in self.fields else None, f"{words}.")


def _as_json(value: Any) -> Any:
    return value.isoformat() if isinstance(value, date) else whole(value)


def whole(value: Any) -> Any:
    """35, as a person would write it, for 35.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


class EntryList(forms.BaseFormSet):  # type: ignore[type-arg]
    """Rows for the list at `place`, to change, remove and add to."""

    place: Place
    items: Sequence[Any]

    @classmethod
    def of(
        cls,
        form: type[EntryForm],
        place: Place,
        items: Sequence[Any],
        data: QueryDict | None,
        **options: Any,
    ) -> "EntryList":
        kind: Any = forms.formset_factory(form, cls, extra=0 if items else 1, can_delete=True)
        rows: EntryList = kind(data, prefix=place[-1], form_kwargs=options)
        rows.place, rows.items = place, items
        return rows

    def initial_form_count(self) -> int:
        return len(self.items)

    def get_form_kwargs(self, index: int | None) -> dict[str, Any]:
        options = super().get_form_kwargs(index)
        if index is None or index >= len(self.items):
            return options
        item = self.items[index]
        return options | {"entry": item if isinstance(item, dict) else {"text": item}}

    def changes(self) -> dict[Place, Any]:
        if not self.has_changed():
            return {}
        kept = []
        for index, row in enumerate(self.forms):
            if row in self.deleted_forms:
                continue
            if row.has_changed():
                entry = row.written()
                kept.append(entry["text"] if entry.keys() == {"text"} else entry)
            elif index < len(self.items):
                kept.append(self.items[index])
        return {self.place: kept}
