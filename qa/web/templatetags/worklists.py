from typing import Any

from django import template

from qa.web.access import Request
from qa.worklists.models import SavedView
from qa.worklists.saved_views import without_paging

register = template.Library()


@register.inclusion_tag("worklists/bar.html")
def saved_views(request: Request) -> dict[str, Any]:
    query = without_paging(request.GET.urlencode()).urlencode()
    views = list(SavedView.objects.listed_for(request.user))
    current = next((view for view in views if view.query == query), None)
    return {"user": request.user, "views": views, "current": current, "query": query}
