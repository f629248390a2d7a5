"""Well-known label sets, as the entries of a dataset file. Their names ship in every built-in language."""

from typing import Any

OTHER_KEYS = {"something else": ["other"]}  # as in ArtELingo's files


def _entries(*, positive: list[str], negative: list[str], neither: list[str]) -> list[dict[str, Any]]:
    return [
        {"key": key, "pole": pole} | ({"other_keys": OTHER_KEYS[key]} if key in OTHER_KEYS else {})
        for pole, keys in (("positive", positive), ("negative", negative), ("neither", neither))
        for key in keys
    ]


MIKELS_POSITIVE = ["amusement", "awe", "contentment", "excitement"]
BASIC_NEGATIVE = ["anger", "disgust", "fear", "sadness"]
PRESETS = {
    # In this order, the labels get the numbers that they have in the ArtEmis authors' code.
    "artemis": _entries(positive=MIKELS_POSITIVE, negative=BASIC_NEGATIVE, neither=["something else"]),
    "ekman": _entries(positive=["happiness"], negative=BASIC_NEGATIVE, neither=["surprise"]),
    "mikels": _entries(positive=MIKELS_POSITIVE, negative=BASIC_NEGATIVE, neither=[]),
    "plutchik": _entries(positive=["joy", "trust"], negative=BASIC_NEGATIVE, neither=["anticipation", "surprise"]),
    "valence": _entries(positive=["positive"], negative=["negative"], neither=["neutral"]),
}
NAMES = {entry["key"].capitalize() for entries in PRESETS.values() for entry in entries}
