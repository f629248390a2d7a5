"""Potato's own tracker and detector, run from its installed package on the same typing."""

import json
import subprocess
from pathlib import Path
from typing import Any

from benchmarks.authorship.tab import Tab

# Switches the tracker on, marks the box as Potato marks its own, and keeps what would go to Potato's server.
SETUP = """
window.keystrokeConfig = { enabled: true };
window.potatoSessions = [];
document.addEventListener("DOMContentLoaded", () => {
    for (const name of ["schema", "label_name"]) document.getElementById("utterance")?.setAttribute(name, "text");
});
{
    const realFetch = fetch;
    window.fetch = async (address, options) => {
        if (address !== "/api/track_typing") return realFetch(address, options);
        potatoSessions.push(...JSON.parse(options.body).sessions);
    };
}
"""
COLLECT = """keystrokeTracker.endAllSessions("instance_change"); keystrokeTracker.flush(false);
JSON.stringify(potatoSessions)"""


class Potato:
    def __init__(self, environment: Path) -> None:
        self.python = environment / "bin/python"
        trackers = list(environment.glob("lib/*/site-packages/potato/static/keystroke_tracker.js"))
        if not trackers:
            raise SystemExit(f"{environment} is not a virtual environment with potato-annotation in it.")
        self.script = SETUP + trackers[0].read_text()

    async def trace(self, tab: Tab) -> str:
        """What the tracker has recorded on this page, as JSON."""
        return await tab.evaluate(COLLECT)

    def judge(self, traces: list[str]) -> list[dict[str, Any]]:
        command = [str(self.python), "-I", str(Path(__file__).with_name("potato_verdicts.py"))]
        done = subprocess.run(command, input="\n".join(traces), stdout=subprocess.PIPE, text=True, check=True)
        return [json.loads(line) for line in done.stdout.splitlines()]
