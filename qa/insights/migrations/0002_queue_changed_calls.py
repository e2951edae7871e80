from django.db import migrations

# A trigger, because calls are also changed by raw SQL, bulk updates and erasure. It only appends,
# so writers never wait for each other or for the counting.
CREATE = """
CREATE FUNCTION insights_queue_call() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO insights_changedcall (agent_id, call_id)
    VALUES (coalesce(NEW.agent_id, OLD.agent_id), coalesce(NEW.id, OLD.id));
    RETURN NULL;
END $$;

CREATE TRIGGER queue_written_call
AFTER INSERT OR UPDATE OF scorecard_id, review_state, audits_due, started_at, arrived_at,
    agent_version ON calls_call
FOR EACH ROW WHEN (NEW.kind = 'live' AND NEW.scorecard_id IS NOT NULL)
EXECUTE FUNCTION insights_queue_call();

CREATE TRIGGER queue_deleted_call AFTER DELETE ON calls_call
FOR EACH ROW WHEN (OLD.kind = 'live') EXECUTE FUNCTION insights_queue_call();

CREATE TRIGGER queue_withdrawn_call AFTER UPDATE OF kind, scorecard_id ON calls_call
FOR EACH ROW WHEN (NEW.kind <> OLD.kind OR NEW.scorecard_id IS NULL AND OLD.scorecard_id > 0)
EXECUTE FUNCTION insights_queue_call();

INSERT INTO insights_changedcall (agent_id, call_id)
SELECT agent_id, id FROM calls_call WHERE kind = 'live' AND scorecard_id IS NOT NULL;
"""


class Migration(migrations.Migration):
    dependencies = [("insights", "0001_initial")]
    operations = [migrations.RunSQL(CREATE, "DROP FUNCTION insights_queue_call CASCADE")]
