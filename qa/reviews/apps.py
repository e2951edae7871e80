from django.apps import AppConfig


class ReviewsConfig(AppConfig):
    name = "qa.reviews"

    def ready(self) -> None:
        from qa.reviews import receivers  # noqa: F401
