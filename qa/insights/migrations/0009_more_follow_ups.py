"""Callers whose emergency was missed, or who were given a wrong price, join the follow-ups."""

from django.db import migrations

LIST = """
UPDATE insights_countedcall SET needs_follow_up = true
WHERE NOT needs_follow_up AND call_id IN (
    SELECT call.id FROM insights_occurrence AS occurrence
    JOIN insights_pattern AS pattern ON pattern.id = occurrence.pattern_id
    JOIN calls_call AS call ON call.id = occurrence.call_id
    WHERE pattern.criterion IN ('missed_emergency', 'invented_price') AND call.expired_at IS NULL
)
"""


class Migration(migrations.Migration):
    dependencies = [("insights", "0008_deployment_branch")]
    operations = [migrations.RunSQL(LIST)]
