import django_filters as filters
from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from qa.accounts.models import AuditEvent, Role, User
from qa.web.access import Request, role_required
from qa.web.paging import keyset_page
from qa.web.templatetags.components import words


def _action_title(action: str) -> str:
    return words(action.replace(".", " "))


def _actions() -> list[tuple[str, str]]:
    actions = AuditEvent.objects.order_by("action").values_list("action", flat=True).distinct()
    return [(action, _action_title(action)) for action in actions]


class EventFilter(filters.FilterSet):  # type: ignore[misc]
    user = filters.ModelChoiceFilter(
        label="Who", queryset=User.objects.all(), to_field_name="username", empty_label="Anyone"
    )
    action = filters.ChoiceFilter(label="What", choices=_actions, empty_label="Anything")
    subject = filters.CharFilter(label="Subject", lookup_expr="icontains")
    since = filters.DateFilter(
        "created_at", "date__gte", label="From", widget=forms.DateInput({"type": "date"})
    )
    until = filters.DateFilter(
        "created_at", "date__lte", label="Until", widget=forms.DateInput({"type": "date"})
    )


@role_required(Role.ADMIN)
def index(request: Request) -> HttpResponse:
    filterset = EventFilter(request.GET, AuditEvent.objects.select_related("user"))
    events = filterset.qs if filterset.is_valid() else AuditEvent.objects.none()
    page = keyset_page(events, "-created_at", request.GET, size=50)
    rows = [(event, _action_title(event.action), event.details.items()) for event in page.rows]
    context = {"form": filterset.form, "page": page, "rows": rows}
    return render(request, "settings/audit_log.html", context)
