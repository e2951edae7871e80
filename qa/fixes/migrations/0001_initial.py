from django.db import migrations

from qa.insights.migrations._move import MoveFromInsights


class Migration(migrations.Migration):
    dependencies = [("deployments", "0001_initial")]
    operations = [MoveFromInsights("fix", "draft", "comparison", "observation")]
