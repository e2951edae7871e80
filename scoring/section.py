"""What the parts of a rubric have in common."""

from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field

from scoring.frozen import Strict
from scoring.speech.cues import check_cue

Slug = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$", max_length=60)]
CueList = tuple[Annotated[str, Field(max_length=400), AfterValidator(check_cue)], ...]


def optional(default: Any, **options: Any) -> Any:
    """A key that is left out of dumps until it is used, so that adding one changes no version."""
    return Field(default=default, exclude_if=lambda value: value == default, **options)


class Section(Strict):
    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)
