"""The after-release test on typed counts, for a fix that callqa did not watch."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from calibration.rates import Rate
from qa.web.access import Request
from qa.web.charts import IntervalBar
from scoring.errors import InputError
from scoring.gate.verification import Window, verify_counts


class WindowField(forms.CharField):
    def clean(self, value: Any) -> Window:
        try:
            return Window.parse(super().clean(value))
        except InputError as error:
            raise forms.ValidationError(str(error)) from error


class CountsForm(forms.Form):
    before = WindowField(
        label="Before the fix",
        help_text="Calls with the failure, of the calls that could have had it: 60/200. "
        "Leave out those that prompted the fix.",
    )
    after = WindowField(label="After the fix", help_text="Counted in the same way: 2/30.")


@require_safe
def calculator(request: Request) -> HttpResponse:
    form = CountsForm(request.GET if "before" in request.GET else None)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        windows = form.cleaned_data
        rates = {when: Rate.of(window.failures, window.calls) for when, window in windows.items()}
        context["result"] = verify_counts(**windows)
        context["rates"] = [(when, rate, IntervalBar(rate)) for when, rate in rates.items()]
    return render(request, "fixes/calculator.html", context)
