"""Runs in Potato's environment. Reads one answer's typing sessions from each line, and prints Potato's verdict.

Like Potato's server, it summarises each session, merges the summaries and applies the default thresholds.
"""

import json
import sys
from typing import Any


def verdict(sessions: list[dict[str, Any]]) -> dict[str, Any]:
    from potato import typing_detect, typing_dynamics  # type: ignore[import-not-found]

    summaries = [
        typing_dynamics.summarize(
            [typing_dynamics.TypingEvent.from_dict(event) for event in session["events"]],
            final_chars=session["final_chars"],
            virtual_keyboard=session["virtual_keyboard"],
        )
        for session in sessions
    ]
    if not summaries:
        return {"level": "ok", "flags": []}
    found = typing_detect.evaluate(typing_dynamics.merge_summaries(summaries))
    return {"level": found.level, "flags": found.flag_names}


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(verdict(json.loads(line))))
