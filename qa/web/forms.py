from collections.abc import Iterator
from contextlib import contextmanager

from django.forms import BaseForm
from django.forms.renderers import TemplatesSetting

from scoring.errors import InputError


class FormRenderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


@contextmanager
def showing_refusals(form: BaseForm, field: str | None = None) -> Iterator[None]:
    """A service's `InputError` ends the block, and becomes an error of the form."""
    try:
        yield
    except InputError as error:
        form.add_error(field, str(error))
