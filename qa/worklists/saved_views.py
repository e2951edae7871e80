"""Saving the call list's filters under a name, and reading them again."""

from types import SimpleNamespace

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import ProtectedError
from django.http import QueryDict

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.agents.models import Agent
from qa.insights.filters import CountedCallFilter
from qa.worklists.models import MAX_NAME_LENGTH, SavedView
from scoring.errors import InputError

MAX_QUERY_LENGTH = 4000
_PLACE_IN_LIST = ("before", "after")


def filter_of(query: str, user: User) -> CountedCallFilter:
    """As the call list would show it to `user`, blindness and all."""
    return CountedCallFilter(QueryDict(query), request=SimpleNamespace(user=user))


def without_paging(query: str) -> QueryDict:
    parameters = QueryDict(query, mutable=True)
    for name in _PLACE_IN_LIST:
        parameters.pop(name, None)
    return parameters


@transaction.atomic
def save_view(*, name: str, query: str, is_shared: bool, user: User) -> SavedView:
    require_role(user, Role.VIEWER)
    if len(query) > MAX_QUERY_LENGTH:
        raise InputError("These filters are too long to save. Remove some.")
    parameters, filterset = without_paging(query), filter_of(query, user)
    if not filterset.is_valid():
        raise InputError("Nothing was saved. Correct the filters first.")
    agent = filterset.chosen.get("agent")
    if user.agent_ids and not agent:
        if len(user.agent_ids) > 1:
            raise InputError("Choose an agent among the filters, then save the view.")
        agent = Agent.objects.get(pk=user.agent_ids[0])
        parameters["agent"] = agent.slug
    view = SavedView(owner=user, agent=agent, query=parameters.urlencode())
    _describe(view, name, is_shared)
    _record("saved", view, user)
    return view


@transaction.atomic
def change_view(*, view: SavedView, name: str, is_shared: bool, user: User) -> None:
    _require_owner(view, user)
    _describe(view, name, is_shared)
    _record("changed", view, user)


@transaction.atomic
def delete_view(*, view: SavedView, user: User) -> None:
    _require_owner(view, user)
    _record("deleted", view, user)
    try:
        view.delete()
    except ProtectedError:
        raise InputError(
            f"“{view}” has an alert or shares out calls. An admin must stop that first."
        ) from None


def _require_owner(view: SavedView, user: User) -> None:
    if view.owner_id != user.pk and not user.is_admin:
        raise PermissionDenied("Only its owner or an admin can change a view.")


def _describe(view: SavedView, name: str, is_shared: bool) -> None:
    view.name, view.is_shared = " ".join(name.split()), is_shared
    if not 0 < len(view.name) <= MAX_NAME_LENGTH or "\0" in view.name:
        raise InputError(f"A view's name has 1 to {MAX_NAME_LENGTH} characters.")
    if SavedView.objects.filter(owner=view.owner, name__iexact=view.name).exclude(pk=view.pk):
        raise InputError(f"There is already a view named “{view}”.")
    view.save()


def _record(action: str, view: SavedView, user: User) -> None:
    # Neither its name nor its query: they may name a caller, and this log cannot be erased.
    record_event(user=user, action=f"view.{action}", subject=f"view {view.pk}")
