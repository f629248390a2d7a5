"""The numbers that a task's page sends on how an explanation was entered. Anybody can forge them."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

MOST_CHARACTERS = 1000
Percent = Annotated[int, Field(ge=0, le=100)]
Amount = Annotated[int, Field(ge=0, lt=2**31)]


class Typing(BaseModel):
    """An entry is one addition to the text: a key, a dictated word or a paste. Exports use the descriptions."""

    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)

    typed: Percent = Field(description="Percent of the final text that was typed key by key")
    composed: Percent = Field(description="Percent that came from an input method, a phone's keyboard or autocorrect")
    dictated: Percent = Field(description="Percent that came without keys, no faster than speech: dictated or swiped")
    inserted: Percent = Field(description="Percent that came without keys, faster than anybody speaks")
    pasted: Percent = Field(description="Percent that was pasted from outside the text box")
    gaps: Amount = Field(description="How many gaps between additions to the text were timed, up to 2,000")
    pace: Amount | None = Field(None, description="The median gap, in milliseconds")
    spread: float | None = Field(None, ge=0, le=20, description="The standard deviation of the gaps' natural logs")
    pauses: Amount | None = Field(None, description="How many gaps were over twice the median, and over 100 ms")
    longest: Amount | None = Field(None, description="The longest gap, in milliseconds")
    instant: Percent | None = Field(
        None,
        description="Percent of keys released within 15 ms, or pressed within 15 ms of the last release; "
        "empty on a touch screen",
    )
    hold_spread: Amount | None = Field(
        None, description="How long keys were held: the 90th less the 10th percentile, in ms; empty on a touch screen"
    )
    overlaps: Amount | None = Field(
        None, description="How many keys were pressed while another was still held; empty on a touch screen"
    )
    unshifted: bool | None = Field(
        None, description="Whether capitals were typed with no use of Shift or Caps Lock; empty on a touch screen"
    )
    corrections: Amount = Field(description="How many times text was deleted or replaced")
    away: Amount = Field(description="Seconds in another window or tab before half of the text was there")
    webdriver: bool = Field(description="Whether the browser said that a program controls it")

    @model_validator(mode="after")
    def _adds_up(self) -> Typing:
        rhythm = (self.pace, self.spread, self.pauses, self.longest)
        if self.typed + self.composed + self.dictated + self.inserted + self.pasted > 102:  # each is rounded
            raise ValueError("The shares are more than the whole")
        if any((each is None) == bool(self.gaps) for each in rhythm) or (self.pauses or 0) > self.gaps:
            raise ValueError("The rhythm does not fit the gaps")
        return self


def read_typing(posted: str) -> Typing | None:
    """The posted numbers. Anything but what our page sends is no evidence, and costs nobody their answer."""
    if not 0 < len(posted) <= MOST_CHARACTERS:
        return None
    try:
        return Typing.model_validate_json(posted)
    except ValidationError:
        return None
