"""Replacing a live prompt without overwriting somebody else's change."""

from scoring.vendors.client import VendorError


class PromptChangedError(VendorError):
    """The prompt out there is not the one that was expected, so it was left alone."""


def same_prompt(one: str, other: str) -> bool:
    """Editors and dashboards change line ends and the space around a text, not its meaning."""
    return one.strip().splitlines() == other.strip().splitlines()
