from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from qa.agents.rubric_upgrades import is_first_default
from scoring.rubric_text import RubricText


def move_to_general(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """An agent with work that rests on the old rubric keeps it, and is offered the move instead."""
    resting_on_it = [
        apps.get_model("scenarios", "Scenario").objects.values("agent"),
        apps.get_model("insights", "Fix").objects.values("agent"),  # type: ignore[misc]
        apps.get_model("agents", "Acceptance").objects.values("judge__agent"),
    ]
    agents = apps.get_model("agents", "Agent").objects.all()
    for owners in resting_on_it:
        agents = agents.exclude(pk__in=owners)  # type: ignore[misc]
    for agent in agents:
        current = agent.rubric_versions.order_by("number").last()
        if current and is_first_default(current.text):
            general = RubricText.extending()
            agent.rubric_versions.create(
                number=current.number + 1,
                text=general.text,
                base=general.base,
                version=general.rubric.version,
                note="Moved to the general rubric by the upgrade",
            )


class Migration(migrations.Migration):
    dependencies = [
        ("agents", "0005_rubric_base"),
        ("insights", "0004_fixes_and_deployments"),
        ("scenarios", "0001_initial"),
    ]

    operations = [migrations.RunPython(move_to_general, migrations.RunPython.noop)]
