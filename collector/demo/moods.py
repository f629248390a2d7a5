"""A mood sets a demo picture's colours, and how its imaginary viewers vote."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Mood:
    weight: float
    sky: tuple[str, str]  # top, horizon
    light: str
    far: str
    near: str
    water: str
    accents: tuple[str, ...]
    unrest: float  # 0 for still air, 1 for a gale
    adjectives: tuple[str, ...]
    # amusement, awe, contentment, excitement, anger, disgust, fear, sadness, something else
    votes: tuple[float, ...]


MOODS = {
    "dawn": Mood(
        20,
        ("#8fb8d8", "#fbdcb4"),
        "#fff4d2",
        "#a5aec4",
        "#56805f",
        "#7fb0c0",
        ("#f2a9a0", "#fbe7c2", "#d97f8c"),
        0.1,
        ("pale", "soft", "pink", "misty"),
        (6, 20, 50, 4, 0, 2, 1, 6, 11),
    ),
    "summer": Mood(
        20,
        ("#3f8fd2", "#d6ecf2"),
        "#fff6b0",
        "#7fae9c",
        "#4f8a2f",
        "#2b8bb0",
        ("#e2402f", "#f6c431", "#fdf8ec"),
        0.25,
        ("bright", "green", "sunny", "fresh"),
        (16, 14, 42, 12, 0, 3, 1, 2, 10),
    ),
    "sunset": Mood(
        17,
        ("#54407e", "#ffab4f"),
        "#ffe9a0",
        "#b8607a",
        "#3f2b4e",
        "#a2587a",
        ("#ffc53d", "#f2683c", "#ffdf9e"),
        0.2,
        ("golden", "glowing", "orange", "warm"),
        (4, 40, 26, 11, 1, 1, 3, 4, 10),
    ),
    "carnival": Mood(
        13,
        ("#17a5ae", "#ffe58a"),
        "#ff5d6e",
        "#f08ab0",
        "#5e3fa6",
        "#1ebfb0",
        ("#ff3f7f", "#ffd21f", "#42d6ff"),
        0.5,
        ("vivid", "colourful", "playful", "bold"),
        (32, 9, 8, 28, 1, 6, 2, 1, 13),
    ),
    "winter": Mood(
        9,
        ("#7f8c9b", "#dcdfe0"),
        "#f1efe6",
        "#aab3bb",
        "#4d5660",
        "#7f909b",
        ("#8d8279", "#cfd3d6", "#6f6771"),
        0.15,
        ("grey", "cold", "faded", "empty"),
        (2, 8, 18, 1, 1, 4, 6, 46, 14),
    ),
    "night": Mood(
        8,
        ("#080f2b", "#2f4a80"),
        "#f5eab0",
        "#24365e",
        "#0a1122",
        "#172b54",
        ("#e9c552", "#8ea7dd", "#d9dff2"),
        0.3,
        ("dark", "moonlit", "blue", "silent"),
        (2, 22, 16, 3, 1, 2, 24, 19, 11),
    ),
    "storm": Mood(
        7,
        ("#161b22", "#7c8880"),
        "#c8c9a6",
        "#434f55",
        "#151d1f",
        "#1f3b41",
        ("#8a8f72", "#b8bfb6", "#5d4a48"),
        1.0,
        ("black", "stormy", "heavy", "wild"),
        (1, 10, 2, 6, 4, 4, 46, 17, 10),
    ),
    "embers": Mood(
        6,
        ("#240a0c", "#d9481b"),
        "#ffbf47",
        "#72231a",
        "#1a0a0b",
        "#571a17",
        ("#f2861d", "#8f9a2a", "#c01f1f"),
        0.8,
        ("red", "burning", "smoky", "harsh"),
        (2, 7, 1, 9, 18, 22, 25, 6, 10),
    ),
}
