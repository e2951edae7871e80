import django.db.models.deletion
from django.db import migrations, models

# A trigger, so that no way of changing a call's words can leave the old ones' vectors behind.
FORGET = """
CREATE FUNCTION meaning_forget_call() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM meaning_callvectors WHERE call_id = OLD.id;
    RETURN NULL;
END $$;

CREATE TRIGGER forget_vectors AFTER UPDATE OF transcript_fingerprint ON calls_call
FOR EACH ROW WHEN (NEW.transcript_fingerprint <> OLD.transcript_fingerprint)
EXECUTE FUNCTION meaning_forget_call();
"""


class Migration(migrations.Migration):
    initial = True
    dependencies = [("calls", "0020_own_fields")]
    operations = [
        migrations.CreateModel(
            name="CallVectors",
            fields=[
                (
                    "call",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="vectors",
                        serialize=False,
                        to="calls.call",
                    ),
                ),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="agents.agent",
                    ),
                ),
                ("of_caller", models.BinaryField(help_text="See scoring.meaning.passages.")),
                ("of_agent", models.BinaryField()),
                ("request", models.BinaryField()),
                ("request_turn", models.PositiveSmallIntegerField(blank=True, null=True)),
                ("request_place", models.PositiveIntegerField(blank=True, null=True)),
                (
                    "topic",
                    models.BigIntegerField(
                        blank=True, help_text="The key of its first call.", null=True
                    ),
                ),
                ("typicality", models.FloatField(blank=True, null=True)),
            ],
            options={"verbose_name_plural": "call vectors"},
        ),
        migrations.RunSQL(FORGET, "DROP FUNCTION meaning_forget_call CASCADE"),
    ]
