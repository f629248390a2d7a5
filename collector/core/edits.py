"""Tells a user's own changes from values that their page merely showed."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any


def version_of(content: Any) -> str:
    """A short hash, by which a form says which text or answer it showed. Consent records store it."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def own_changes[Key](
    sent: Mapping[Key, Any], seen: Mapping[Key, Any], current: Mapping[Key, Any]
) -> tuple[list[Key], list[Key]]:
    """The keys that the user changed, and apart from them those that somebody else has changed differently.

    A key that is not in `seen` counts as seen with its current value.
    """
    changed = [key for key, value in sent.items() if value not in (current[key], seen.get(key, current[key]))]
    conflicts = [key for key in changed if seen.get(key, current[key]) != current[key]]
    return [key for key in changed if key not in conflicts], conflicts
