"""Praise is withdrawn from calls that were only partly checked, wherever their band is stored."""

from django.db import migrations

RENAME = """
UPDATE calls_scorecard SET band = 'partly_checked'
WHERE partly_checked AND band IN ('excellent', 'good');

UPDATE calls_call SET band = 'partly_checked'
WHERE partly_checked AND band IN ('excellent', 'good');

UPDATE reviews_review AS review SET band = 'partly_checked' FROM calls_scorecard AS card
WHERE card.id = review.scorecard_id AND card.partly_checked
    AND review.band IN ('excellent', 'good');
"""

# Nothing says which expired calls were partly checked, so their share of a total stays as it is.
MOVE_COUNTS = """
WITH moved AS (
    UPDATE insights_countedcall
    SET counts = counts - %s::text || '{"band.partly_checked": 1}'
    WHERE counts ? 'partly_checked' AND counts ? %s
    RETURNING agent_id, day, agent_version, awaits_audit
), sums AS (
    SELECT *, count(*) AS calls FROM moved GROUP BY agent_id, day, agent_version, awaits_audit
)
UPDATE insights_daytotal AS total
SET counts = jsonb_strip_nulls(counts || jsonb_build_object(
    %s::text, nullif((counts ->> %s)::int - calls, 0),
    'band.partly_checked', coalesce((counts ->> 'band.partly_checked')::int, 0) + calls
))
FROM sums
WHERE (total.agent_id, total.day, total.agent_version, total.awaits_audit)
    = (sums.agent_id, sums.day, sums.agent_version, sums.awaits_audit)
"""


class Migration(migrations.Migration):
    dependencies = [
        ("calls", "0009_coverage"),
        ("insights", "0006_local_days"),
        ("reviews", "0002_longer_names"),
    ]
    operations = [
        migrations.RunSQL(RENAME),
        migrations.RunSQL([(MOVE_COUNTS, [f"band.{band}"] * 4) for band in ("excellent", "good")]),
    ]
