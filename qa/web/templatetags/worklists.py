from typing import Any

from django import template
from django.db.models import QuerySet

from qa.accounts.models import User
from qa.queries import prepared
from qa.web.access import Request
from qa.worklists.models import SavedView
from qa.worklists.saved_views import without_paging

register = template.Library()


@prepared
def _listed(user: User) -> QuerySet[SavedView]:
    return SavedView.objects.listed_for(user)


@register.inclusion_tag("worklists/bar.html")
def saved_views(request: Request) -> dict[str, Any]:
    query = without_paging(request.GET.urlencode()).urlencode()
    views = _listed(request.user)
    current = next((view for view in views if view.query == query), None)
    return {"user": request.user, "views": views, "current": current, "query": query}
