"""The path of every change to a rubric: a form, then what would change, then saving."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render

from qa.accounts.models import Role
from qa.agents.edits import judge_change
from qa.agents.judges import judge_kind
from qa.agents.models import Agent, RubricTrial, RubricVersion
from qa.agents.services import save_rubric
from qa.calls.rescoring import rescore
from qa.calls.rescoring_preview import SAMPLE_SIZE, Preview, open_trial, try_rubric
from qa.web.access import Request, current_agent, role_required
from qa.web.fields import whole_number
from scoring.figures import counted
from scoring.rubric_text import Place, RubricText
from scoring.typed_yaml import YamlError

_CONTROLS = {"csrfmiddlewaretoken", "save", "back", "calls", "note", "reviewed", "rescore"}


class Part(Protocol):
    """A form, or a set of them, for some part of the rubric."""

    def is_valid(self) -> bool: ...

    def changes(self) -> dict[Place, Any]:
        """Only what the admin changed or confirmed."""


@dataclass(frozen=True)
class Editing:
    request: Request
    agent: Agent
    current: RubricVersion
    opened: RubricVersion
    """The version that the form was filled from, which another admin may since have replaced."""

    @classmethod
    def of(cls, request: Request) -> "Editing":
        agent = current_agent(request)
        current = opened = agent.current_rubric()
        if (number := whole_number(request.POST, "based_on")) not in (0, current.number):
            opened = get_object_or_404(agent.rubric_versions, number=number)
        return cls(request, agent, current, opened)

    @property
    def data(self) -> QueryDict | None:
        return self.request.POST if self.request.method == "POST" else None

    @property
    def is_sent(self) -> bool:
        return self.data is not None and "back" not in self.data

    def page(self, template: str, **context: Any) -> HttpResponse:
        shared = {"agent": self.agent, "current": self.current, "opened": self.opened}
        return render(self.request, template, shared | {"is_bound": bool(self.data)} | context)

    def forms(
        self,
        template: str,
        parts: Mapping[str, Part],
        *,
        note: str,
        start: RubricText | None = None,
        **context: Any,
    ) -> HttpResponse:
        """Show the parts or, once they are sent and valid, lay their changes over the rubric."""
        refusals = []
        if self.is_sent and not _all_valid(parts.values()):
            refusals = ["Some entries need another look. They are marked below."]
        elif self.is_sent:
            changes = {at: value for part in parts.values() for at, value in part.changes().items()}
            try:
                return self.review((start or self.current.source).with_values(changes), note)
            except YamlError as error:
                refusals = [": ".join(filter(None, (it.field, it.cause))) for it in error.problems]
        return self.page(template, refusals=refusals, **parts, **context)

    def review(
        self, text: RubricText, note: str, carried: Mapping[str, object] = {}
    ) -> HttpResponse:
        """`carried` are the fields that give the same `text` again, if no form was sent."""
        rubric, sent = text.rubric, self.request.POST
        if "calls" in sent:
            trial = open_trial(agent=self.agent, text=text, user=self.request.user)
            try_rubric.enqueue(trial.pk)
            return trial_page(self.request, trial.pk)
        seen = whole_number(sent, "reviewed") or self.opened.number
        if "save" in sent and seen == self.current.number:
            return self._save(text, sent.get("note", note).replace("\0", "")[:200])
        fields = [(name, value) for name, values in sent.lists() for value in values]
        return self.page(
            "rubric/preview.html",
            text=text,
            is_changed=text != self.current.source,
            note=sent.get("note") or note,
            fields=[
                (name, value)
                for name, value in (*fields, *carried.items())
                if name not in _CONTROLS
            ],
            was_overtaken=self.opened != self.current,
            judge_change=judge_change(self.agent, rubric),
            has_calls=self.agent.calls.exists(),
            is_paid=judge_kind(self.agent) != "local",
            sample_size=SAMPLE_SIZE,
        )

    @transaction.atomic
    def _save(self, text: RubricText, note: str) -> HttpResponse:
        agent, user = self.agent, self.request.user
        saved = save_rubric(
            agent=agent, text=text, user=user, note=note, based_on=self.current.number
        )
        count = rescore(agent=agent, user=user) if "rescore" in self.request.POST else 0
        then = (
            f"Scoring {counted(count, 'call')} again." if count else "New calls are scored with it."
        )
        messages.success(self.request, f"Saved as version {saved.number}. {then}")
        return redirect(agent.page_url("rubric:index"))


@role_required(Role.ADMIN)
def trial_page(request: Request, pk: int) -> HttpResponse:
    """The calls that would change or, until the worker is done, a panel that asks again."""
    trial = get_object_or_404(RubricTrial, pk=pk, user=request.user)
    context: dict[str, Any] = {"agent": trial.agent, "trial": trial, "sample_size": SAMPLE_SIZE}
    if trial.result is None:
        return render(request, "rubric/trying.html", context)
    preview = Preview.model_validate(trial.result)
    shown = trial.agent.calls.open_to(request.user)
    calls = shown.in_bulk([change.call_pk for change in preview.changes])
    context |= {
        "preview": preview,
        "rows": [(calls[it.call_pk], it) for it in preview.changes if it.call_pk in calls],
        "current": trial.agent.current_rubric(),
        "rubric": RubricText(trial.text, trial.base).rubric,
    }
    return render(request, "rubric/changed_calls.html", context)


def _all_valid(parts: Iterable[Part]) -> bool:
    return all([part.is_valid() for part in parts])  # noqa: C419  Each must mark its own errors.
