from django.contrib import admin

from qa.accounts.admin import ReadOnlyAdmin
from qa.agents.models import Agent, JudgeSpend, RubricVersion

SUMMARY = ("name", "slug", "judge_kind", "audit_rate", "daily_spend_limit_usd")


@admin.register(Agent)
class AgentAdmin(ReadOnlyAdmin):
    list_display = SUMMARY
    fields = [*SUMMARY, "judge_model", "second_audit_share", "created_at"]


@admin.register(RubricVersion)
class RubricVersionAdmin(ReadOnlyAdmin):
    list_display = ["version", "agent", "number", "note", "author", "created_at"]
    list_filter = ["agent"]
    list_select_related = ["agent", "author"]


@admin.register(JudgeSpend)
class JudgeSpendAdmin(ReadOnlyAdmin):
    list_display = ["day", "agent", "verdicts", "input_tokens", "output_tokens", "cost_usd"]
    list_filter = ["agent"]
