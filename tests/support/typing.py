"""The numbers that a page sends for a sentence that a person typed, to be varied."""

import json

TYPIST = {
    "typed": 100,
    "composed": 0,
    "dictated": 0,
    "inserted": 0,
    "pasted": 0,
    "gaps": 70,
    "pace": 180,
    "spread": 0.6,
    "pauses": 10,
    "longest": 1100,
    "instant": 4,
    "hold_spread": 60,
    "overlaps": 8,
    "unshifted": False,
    "corrections": 2,
    "away": 0,
    "webdriver": False,
}
NO_KEYS = {"typed": 0, "instant": None, "hold_spread": None, "overlaps": None, "unshifted": None, "corrections": 0}
IN_ONE_PIECE = NO_KEYS | {"gaps": 0, "pace": None, "spread": None, "pauses": None, "longest": None}
FILLED = IN_ONE_PIECE | {"inserted": 100}


def posted(**changes):
    return json.dumps(TYPIST | changes)
