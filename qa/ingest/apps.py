from django.apps import AppConfig
from django.db.models.signals import post_delete


class IngestConfig(AppConfig):
    name = "qa.ingest"

    def ready(self) -> None:
        from qa.calls.signals import secrets_removed
        from qa.ingest.files import delete_file_of
        from qa.ingest.silences import check_again

        secrets_removed.connect(check_again)
        for model in ("Delivery", "Recording"):
            post_delete.connect(delete_file_of, sender=self.get_model(model))
