"""Where an admin saves the address and key of a model's provider."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters

from qa.accounts.models import Role
from qa.agents.connections import remove_connection, save_connection
from qa.web.access import Request, current_agent, role_required
from qa.web.forms import showing_refusals
from scoring.llm import PROVIDERS, Model, make_model
from scoring.llm.prices import Price


class ConnectionForm(forms.Form):
    address = forms.CharField(max_length=300, required=False)
    key = forms.CharField(
        label="API key",
        max_length=600,
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="Stored encrypted, never shown again, and sent only to this address.",
    )
    input_price = forms.FloatField(
        label="Price of a million input tokens (USD)", min_value=0, required=False
    )
    output_price = forms.FloatField(
        label="Price of a million output tokens (USD)",
        min_value=0,
        required=False,
        help_text="Only for a model that has no list price. For a server of your own, 0 and 0.",
    )

    def __init__(self, request: Request, model: Model) -> None:
        saved, initial = model.saved, dict[str, Any]()
        if saved:
            initial = dict(zip(("input_price", "output_price"), saved.price or (), strict=False))
            initial["address"] = saved.address
        super().__init__(request.POST or None, initial=initial)
        self.fields["address"].help_text = model.advice
        self.fields["address"].widget.attrs["placeholder"] = model.default_address
        if saved and saved.key:
            self.fields["key"].help_text = "Leave it blank to keep the saved one for this address."

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        prices = [data.pop(name, None) for name in ("input_price", "output_price")]
        if prices.count(None) == 1 and not self.errors:
            raise forms.ValidationError("Give both prices, or neither.")
        return data | {"price": None if None in prices else Price(*prices)}


@sensitive_post_parameters("key")
@role_required(Role.ADMIN)
def provider_page(request: Request, kind: str) -> HttpResponse:
    if kind not in PROVIDERS or not PROVIDERS[kind].takes_saved_key:
        raise Http404
    agent = current_agent(request)
    model = make_model(kind, connections=agent.connections())
    here = agent.page_url("connections:provider", kind)
    if "remove" in request.POST:
        remove_connection(agent=agent, provider=kind, user=request.user)
        messages.success(request, "The address and key are removed.")
        return redirect(here)
    form = ConnectionForm(request, model)
    if form.is_valid():
        with showing_refusals(form):
            saved = save_connection(
                agent=agent, provider=kind, user=request.user, **form.cleaned_data
            )
            messages.success(request, "Saved." if saved.key else "Saved, with no key.")
            return redirect(here)
    context = {"agent": agent, "model": model, "form": form}
    return render(request, "connections/provider.html", context)
