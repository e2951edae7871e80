from typing import Any

from django.apps import AppConfig


class PrivacyConfig(AppConfig):
    name = "qa.privacy"

    def ready(self) -> None:
        from qa.calls.signals import words_withdrawn

        words_withdrawn.connect(_blank_quotations)


def _blank_quotations(**signal: Any) -> None:
    from qa.privacy.quotations import blank_quotations_of  # Too much to load at every start.

    blank_quotations_of(signal["call"], signal["texts"])
