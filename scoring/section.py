"""What the parts of a rubric have in common."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from scoring.speech.cues import check_cue

Slug = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$", max_length=60)]
CueList = tuple[Annotated[str, Field(max_length=400), AfterValidator(check_cue)], ...]


class Section(BaseModel):
    # A misspelt key is refused, since it would otherwise switch a rule off unnoticed.
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
    )
