"""Editing a rubric as YAML, restoring a version, and starting again from a template."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404

from qa.accounts.models import Role
from qa.web.access import Request, role_required
from qa.web.fields import whole_number
from qa.web.rubric.change import Editing
from scoring.domains import TEMPLATES
from scoring.rubric_text import RubricText
from scoring.typed_yaml import Problem, YamlError

TODAY = "today"


@role_required(Role.ADMIN)
def edit(request: Request) -> HttpResponse:
    editing = Editing.of(request)
    if editing.data is None:
        text, base_from, note = _starting_point(editing)
    else:
        text, note = editing.data.get("text", ""), editing.data.get("note", "")
        base_from = editing.data.get("base_from", str(editing.opened.number))
    problems: list[Problem] = []
    if editing.is_sent or (editing.data is None and {"restore", "review"} & request.GET.keys()):
        carried = {"text": text, "base_from": base_from, "based_on": editing.opened.number}
        try:
            edited = _with_base(editing, text, base_from)
            return editing.review(edited, note, {} if editing.data else carried)
        except YamlError as error:
            problems = error.problems
    return editing.page(
        "rubric/edit.html",
        text=text,
        base_from=base_from,
        note=note,
        problems=problems,
        templates=TEMPLATES,
    )


def _starting_point(editing: Editing) -> tuple[str, str, str]:
    """The text to edit, the version whose base it keeps, and a note that says where it is from."""
    query, current = editing.request.GET, editing.current
    if name := query.get("shipped"):
        if name not in TEMPLATES:
            raise Http404
        return RubricText.extending(name).text, TODAY, f"Started from {name}"
    if number := whole_number(query, "restore"):
        earlier = get_object_or_404(editing.agent.rubric_versions, number=number)
        return earlier.text, str(number), f"Restored version {number}"
    if "refresh" in query:
        return current.text, TODAY, f"Took the newer {current.source.extends} template"
    return current.text, str(current.number), ""


def _with_base(editing: Editing, text: str, base_from: str) -> RubricText:
    if base_from == TODAY:
        return RubricText.read(text)
    number = whole_number({"number": base_from}, "number")
    return get_object_or_404(editing.agent.rubric_versions, number=number).source.with_text(text)
