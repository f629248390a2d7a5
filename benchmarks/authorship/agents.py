"""The registry of agents: scripts that enter a ready-made text through Playwright, in real time."""

from collections.abc import Awaitable, Callable
from importlib import import_module
from random import Random

from playwright.async_api import Page

from benchmarks.authorship.devices import COMPUTER, Device

# An agent gets the task's page, the text and two generators. `habits` gives the same numbers for each of one
# person's answers, and `rng` gives new ones. The harness chooses the emotion and submits.
# The page draws no frames, which would blur every rhythm on a small machine, so a click needs `force=True`.
type Agent = Callable[[Page, str, Random, Random], Awaitable[None]]

# Each module holds `agents = Agents()`, and is reported apart.
GROUPS = {
    "known_agents": "Agents known while tuning",
    "tool_agents": "Imitated tools, known while tuning",
    "later_agents": "Agents written after the rules were fixed",
}


class Agents(dict[str, tuple[Agent, Device]]):
    def add(self, name: str, device: Device = COMPUTER) -> Callable[[Agent], Agent]:
        def register(agent: Agent) -> Agent:
            self[name] = agent, device
            return agent

        return register


def agents_by_group() -> dict[str, Agents]:
    return {title: import_module(f"{__package__}.{name}").agents for name, title in GROUPS.items()}
