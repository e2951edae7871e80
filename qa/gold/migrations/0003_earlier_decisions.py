from django.db import migrations

# `qa.gold.upgrade` goes on from here, with every call that has `decided_at` and no `standing`.
RECORD = """
UPDATE reviews_review AS review SET promoted_at = label.first
FROM (
    SELECT review_id, min(created_at) AS first FROM gold_goldlabel
    WHERE origin = 'review' GROUP BY review_id
) AS label
WHERE review.id = label.review_id;

WITH settled AS (
    UPDATE gold_goldlabel
    SET ruling_id = nextval(pg_get_serial_sequence('reviews_ruling', 'id')), review_id = NULL
    WHERE origin = 'adjudication' AND label <> 'unsure' AND ended_at IS NULL
    RETURNING *
)
INSERT INTO reviews_ruling
    (id, call_id, criterion, label, turns, wording, note, author_id, created_at)
SELECT ruling_id, call_id, criterion, label, turns, wording, note, author_id, created_at
FROM settled;

UPDATE calls_call AS call SET decided_at = decided.last
FROM (
    SELECT call_id, max(created_at) AS last FROM (
        SELECT call_id, created_at FROM reviews_review
        UNION ALL SELECT call_id, created_at FROM reviews_audit
        UNION ALL SELECT call_id, created_at FROM reviews_ruling
    ) AS acts GROUP BY call_id
) AS decided
WHERE call.id = decided.call_id;
"""


class Migration(migrations.Migration):
    dependencies = [("gold", "0002_standing_verdict")]
    operations = [migrations.RunSQL(RECORD, migrations.RunSQL.noop)]
