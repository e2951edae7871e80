"""Improving a judge: the admin reads what it learnt, edits it, and adds the new version."""

from django import forms
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.html import escape

from calibration.guidelines import MAX_LENGTH
from qa.accounts.models import Role
from qa.agents.models import JudgeVersion, LessonSet
from qa.gold import improvements, runs
from qa.gold.models import Improvement
from qa.web.access import Request, acts_on, role_required
from qa.web.calibration.frame import JUDGES, show
from qa.web.forms import showing_refusals
from scoring.figures import counted
from scoring.judges.lessons import Lessons
from scoring.rubric import Rubric


class GuidelinesForm(forms.Form):
    """A box for each criterion that has a guideline or was corrected."""

    def __init__(
        self, data: QueryDict | None, improvement: Improvement, lessons: Lessons, rubric: Rubric
    ) -> None:
        super().__init__(data, initial={each.criterion: each.text for each in lessons.guidelines})
        named = {*self.initial, *improvement.corrections} if improvement.judge.is_paid else set()
        for name, criterion in rubric.criteria.items():
            if name in named:
                corrected = counted(improvement.corrections.get(name, 0), "correction")
                self.fields[name] = forms.CharField(
                    label=f"{criterion.title} ({corrected})",
                    max_length=MAX_LENGTH,
                    required=False,
                    widget=forms.Textarea({"rows": 3}),
                    help_text=escape(criterion.wording),
                )


@acts_on(JUDGES, Role.ADMIN)
def start(request: Request, judge: JudgeVersion) -> HttpResponse:
    improvement = improvements.improve_judge(judge=judge, user=request.user)
    return redirect("calibration:improvement", improvement.pk)


@role_required(Role.ADMIN)
def detail(request: Request, pk: int) -> HttpResponse:
    improvement = get_object_or_404(Improvement.objects.select_related("judge__agent"), pk=pk)
    base, lessons = improvement.judge, LessonSet.read(improvement.proposal_id)
    rubric = base.agent.current_rubric().rubric
    data = request.POST if request.method == "POST" else None
    form = GuidelinesForm(data, improvement, lessons, rubric)
    if form.is_valid():
        with showing_refusals(form):
            judge = improvements.add_improved_version(
                improvement=improvement,
                guidelines=form.cleaned_data,
                struck_out=request.POST.getlist("struck_out"),
                user=request.user,
            )
            # A model's run waits until its price has been seen.
            if not (judge.is_paid or judge.runs.exists()) and runs.labelled_calls(judge).exists():
                runs.start_run(judge=judge, user=request.user)
            return redirect(
                reverse("calibration:judge", args=[judge.pk], query={"beside": base.pk})
            )
    taught = {topic.criterion for topic in lessons.topics}
    context = {
        "improvement": improvement,
        "judge": base,
        "rubric": rubric,
        "lessons": lessons,
        "untaught": [name for name in improvement.corrections if name not in taught],
        "form": form,
        "job": improvements.learn.jobs(pk).under_way().first(),
    }
    return show(request, "improvement", base.agent, context)
