from django.db import migrations

from qa.insights.migrations._move import MoveFromInsights


class Migration(migrations.Migration):
    dependencies = [("alerts", "0001_initial")]
    operations = [MoveFromInsights("automation", "deployment")]
