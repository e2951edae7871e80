"""Letting a challenger shadow live calls."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from qa.accounts.models import Role
from qa.agents.models import JudgeVersion
from qa.gold.shadows import start_shadow
from qa.web.access import Request, acts_on
from qa.web.calibration.frame import JUDGES


class BudgetForm(forms.Form):
    budget = forms.FloatField()


@acts_on(JUDGES, Role.ADMIN)
def start(request: Request, judge: JudgeVersion) -> HttpResponse:
    form = BudgetForm(request.POST)
    budget = form.cleaned_data["budget"] if form.is_valid() else 0
    start_shadow(judge=judge, budget_usd=budget, user=request.user)
    return redirect(reverse("calibration:judge", args=[judge.pk], fragment="shadow"))
