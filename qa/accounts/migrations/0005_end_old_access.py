from typing import Any

from django.db import migrations
from django.utils import timezone


def end_access(apps: Any, schema_editor: Any) -> None:
    """Users who are deactivated already must not get their old ways in back either."""
    inactive = apps.get_model("accounts", "User").objects.filter(is_active=False)
    inactive.update(deactivated_at=timezone.now())
    apps.get_model("accounts", "Token").objects.filter(user__in=inactive).delete()


class Migration(migrations.Migration):
    dependencies = [("accounts", "0004_ended_access")]

    operations = [migrations.RunPython(end_access, migrations.RunPython.noop)]
