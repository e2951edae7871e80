from django.contrib import admin

from qa.accounts.admin import ReadOnlyAdmin
from qa.releases.models import Candidate, GateRun, Override, Release


@admin.register(Candidate)
class CandidateAdmin(ReadOnlyAdmin):
    list_display = ["under_test", "agent", "hypothesis", "author", "created_at"]
    list_select_related = ["under_test", "agent", "author"]
    list_filter = ["agent"]


@admin.register(GateRun)
class GateRunAdmin(ReadOnlyAdmin):
    list_display = ["id", "candidate", "baseline", "rule", "state", "verdict", "created_at"]
    list_select_related = ["candidate__under_test", "baseline"]
    list_filter = ["agent", "verdict", "state"]
    exclude = ["plan_data", "scenario_ids", "report_data"]


@admin.register(Release)
class ReleaseAdmin(ReadOnlyAdmin):
    list_display = ["number", "agent", "under_test", "kind", "author", "created_at"]
    list_select_related = ["under_test", "agent", "author"]
    list_filter = ["agent", "kind"]


@admin.register(Override)
class OverrideAdmin(ReadOnlyAdmin):
    list_display = ["gate_run", "reason", "gained", "lost", "author", "created_at"]
    list_select_related = ["gate_run", "author"]
