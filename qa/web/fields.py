"""Form fields, and a reader of numbers, that several pages use."""

from collections.abc import Mapping
from typing import Any

from django import forms

Json = dict[str, Any]
LONGEST_PROMPT = 200_000


class PercentField(forms.FloatField):
    """Typed as 0 to 100, and cleaned to a share from 0 to 1."""

    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=100, **options)

    def prepare_value(self, value: Any) -> Any:
        return f"{value * 100:g}" if isinstance(value, int | float) else value

    def clean(self, value: Any) -> float | None:
        typed = super().clean(value)
        return None if typed is None else round(float(typed) / 100, 8)


def whole_number(values: Mapping[str, Any], name: str) -> int:
    """From a query or a form. Anything but a whole number gives 0, which is no row's key."""
    text = values.get(name, "").strip()
    return int(text) if text.isdecimal() and len(text) < 19 else 0


class TextField(forms.CharField):
    """Browsers send every line break as CRLF, which nobody typed."""

    def __init__(self, label: str | None = None, rows: int = 2, **options: Any) -> None:
        options.setdefault("required", False)
        super().__init__(label=label, widget=forms.Textarea({"rows": rows}), **options)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list | tuple) else value

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.to_python(self.prepare_value(initial)) != self.to_python(data)


class LinesField(TextField):
    """A list, typed one item a line."""

    def to_python(self, value: Any) -> str:
        return "\n".join(filter(None, map(str.strip, super().to_python(value).splitlines())))

    def clean(self, value: Any) -> list[str]:
        return str(super().clean(value)).splitlines()


def set_choices(form: forms.BaseForm, name: str, choices: Mapping[Any, str]) -> None:
    field = form.fields[name]
    assert isinstance(field, forms.ChoiceField)
    field.choices = choices
