from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from qa.accounts.admin import ReadOnlyAdmin
from qa.accounts.models import Role
from qa.accounts.services import require_role
from qa.scenarios.models import AgentUnderTest, Scenario


@admin.register(Scenario)
class ScenarioAdmin(ReadOnlyAdmin):
    list_display = ["name", "agent", "state", "origin", "safety_critical", "awaits_approval"]
    list_filter = ["agent", "state", "origin"]
    search_fields = ["name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Scenario]:
        return Scenario.objects.open_to(require_role(request.user, Role.ADMIN))


@admin.register(AgentUnderTest)
class AgentUnderTestAdmin(ReadOnlyAdmin):
    list_display = ["name", "agent", "kind", "identity", "is_baseline", "registered_at"]
    list_filter = ["agent"]
