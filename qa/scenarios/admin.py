from django.contrib import admin

from qa.accounts.admin import BlindAdmin, ReadOnlyAdmin
from qa.scenarios.models import AgentUnderTest, Scenario


@admin.register(Scenario)
class ScenarioAdmin(BlindAdmin):
    list_display = ["name", "agent", "state", "origin", "safety_critical", "awaits_approval"]
    list_filter = ["agent", "state", "origin"]
    search_fields = ["name"]


@admin.register(AgentUnderTest)
class AgentUnderTestAdmin(ReadOnlyAdmin):
    list_display = ["name", "agent", "kind", "identity", "is_baseline", "registered_at"]
    list_filter = ["agent"]
