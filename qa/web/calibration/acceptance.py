"""The acceptance checklist of one judge version."""

from operator import attrgetter
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from calibration.acceptance import Limits
from qa.accounts.models import Role
from qa.accounts.services import MAX_REASON_LENGTH
from qa.agents.acceptance import judge_standing, waivers_in_force
from qa.agents.models import JudgeVersion
from qa.gold import acceptance
from qa.gold.figure_cache import recall
from qa.gold.figures import versions_seen
from qa.gold.measurement import Calibration
from qa.web.access import Request, acts_on
from qa.web.calibration.frame import JUDGES, chosen_judge, show
from qa.web.fields import PercentField, set_choices
from scoring.fingerprint import fingerprint

RECORDS_SHOWN = 30


class ReasonForm(forms.Form):
    reason = forms.CharField(max_length=MAX_REASON_LENGTH, widget=forms.Textarea({"rows": 2}))


class WaiverForm(ReasonForm):
    criteria = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one criterion."},
    )
    days = forms.IntegerField(
        label="Expires after (days)", min_value=1, max_value=acceptance.MAX_WAIVER_DAYS, initial=30
    )
    field_order = ["criteria"]

    def __init__(self, calibration: Calibration, data: Any = None, **options: Any) -> None:
        super().__init__(data, prefix="waiver", **options)
        set_choices(self, "criteria", {it.name: it.criterion.title for it in calibration.required})


class LimitsForm(forms.Form):
    false_pass = PercentField()
    precision = PercentField()

    def clean_false_pass(self) -> float:
        if not 0 < (share := float(self.cleaned_data["false_pass"])) < 1:
            raise forms.ValidationError("Choose a limit above 0 and below 100.")
        return share


def checklist(request: Request) -> HttpResponse:
    judge, is_current = chosen_judge(request)
    return _show(request, recall(judge), is_current=is_current)


@acts_on(JUDGES, Role.ADMIN)
def accept(request: Request, judge: JudgeVersion) -> HttpResponse:
    acceptance.accept_judge(judge=judge, user=request.user)
    return _done(request, judge, "The judge is accepted. Its scores are no longer provisional.")


@acts_on(JUDGES, Role.ADMIN)
def waive(request: Request, judge: JudgeVersion) -> HttpResponse:
    calibration = recall(judge)
    form = WaiverForm(calibration, request.POST)
    if not form.is_valid():
        return _show(request, calibration, waiver_form=form)
    acceptance.waive(judge=judge, user=request.user, **form.cleaned_data)
    return _done(request, judge, "The waiver is recorded.")


@acts_on(JUDGES, Role.ADMIN)
def revoke(request: Request, judge: JudgeVersion) -> HttpResponse:
    acceptance.revoke(judge=judge, reason=request.POST.get("reason", ""), user=request.user)
    return _done(request, judge, "Revoked. No release gate can pass with this judge.")


@acts_on(JUDGES, Role.ADMIN)
def limits(request: Request, judge: JudgeVersion) -> HttpResponse:
    calibration = recall(judge)
    bound = _limit_forms(calibration, request.POST)
    if not all(form.is_valid() for form in bound.values()):
        return _show(request, calibration, limit_forms=bound)
    chosen = {name: Limits(**form.cleaned_data) for name, form in bound.items()}
    user = request.user
    # The consent is to these figures: changing one after the warning brings the warning back.
    consent = fingerprint({name: each.model_dump() for name, each in chosen.items()})
    if request.POST.get("suspend") != consent and (
        reasons := acceptance.suspensions_under(agent=judge.agent, limits=chosen, user=user)
    ):
        return _show(request, calibration, limit_forms=bound, reasons=reasons, consent=consent)
    for suspension in acceptance.set_limits(agent=judge.agent, limits=chosen, user=user):
        messages.warning(request, f"The judge is suspended. {suspension.reason}")
    return _done(request, judge, "The limits are saved.")


def _show(request: Request, calibration: Calibration, **given: object) -> HttpResponse:
    judge = calibration.judge
    waivers = waivers_in_force(judge)
    records = [
        *judge.acceptances.select_related("author")[:RECORDS_SHOWN],
        *judge.waivers.select_related("author")[:RECORDS_SHOWN],
    ]
    unmet = acceptance.unmet_criteria(calibration, waivers)
    # Waiving a criterion that the judge is known to fail takes a tick of its own.
    unproven = [each.name for each in unmet if each.status != "rejected"]
    ticked = unproven if "tick" in request.GET else []
    context = {
        "judge": judge,
        "rubric": calibration.rubric,
        "standing": judge_standing(judge, calibration.rubric),
        "latest": judge.acceptances.first(),
        "rows": [(each, waivers.get(each.name)) for each in calibration.required],
        "unmet": unmet,
        "may_revoke": judge.is_accepted or bool(waivers),
        "versions_seen": versions_seen(judge.agent),
        "records": sorted(records, key=attrgetter("created_at"), reverse=True),
        "unproven": unproven,
        "waiver_form": WaiverForm(calibration, initial={"criteria": ticked}),
        "limit_forms": _limit_forms(calibration),
        "revoke_form": ReasonForm(),
    }
    return show(request, "acceptance", judge.agent, context | given)


def _limit_forms(calibration: Calibration, data: Any = None) -> dict[str, LimitsForm]:
    found = {}
    for each in calibration.required:
        form = LimitsForm(data, prefix=each.name, initial=each.leading.limits.model_dump())
        for name, words in (("false_pass", "false-pass limit"), ("precision", "least precision")):
            form.fields[name].widget.attrs["aria-label"] = f"{each.criterion.title}: {words}"
        found[each.name] = form
    return found


def _done(request: Request, judge: JudgeVersion, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect(reverse("calibration:acceptance", query={"judge": judge.pk}))
