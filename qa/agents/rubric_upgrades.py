"""What a new release of callqa offers an agent's rubric. Nothing here changes one."""

import hashlib

from qa.agents.models import RubricVersion
from scoring.domains import TEMPLATES
from scoring.rubric_text import RubricText

_FIRST_DEFAULT_SHA256 = "37d6a8e6f9c81a0061d16cbffe58d042d0543f2bf03f9f3d4329a27389e30d3d"


def is_first_default(text: str) -> bool:
    """Whether this is, untouched, the invented company's rubric that 0.1.0 gave every agent."""
    return hashlib.sha256(text.encode()).hexdigest() == _FIRST_DEFAULT_SHA256


def has_newer_template(saved: RubricVersion) -> bool:
    return saved.source.extends in TEMPLATES and RubricText.read(saved.text).base != saved.base
