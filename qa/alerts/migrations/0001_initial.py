from django.db import migrations

from qa.insights.migrations._move import MoveFromInsights


class Migration(migrations.Migration):
    dependencies = [("agents", "0006_move_to_general"), ("insights", "0008_deployment_branch")]
    operations = [MoveFromInsights("alert", "channel", "message")]
