"""Letting a challenger shadow live calls."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from qa.accounts.models import Role
from qa.gold.shadows import start_shadow
from qa.web.access import Request, role_required
from qa.web.calibration.frame import get_judge


class BudgetForm(forms.Form):
    budget = forms.FloatField()


@require_POST
@role_required(Role.ADMIN)
def start(request: Request, pk: int) -> HttpResponse:
    form = BudgetForm(request.POST)
    budget = form.cleaned_data["budget"] if form.is_valid() else 0
    start_shadow(judge=get_judge(pk), budget_usd=budget, user=request.user)
    return redirect(reverse("calibration:judge", args=[pk], fragment="shadow"))
