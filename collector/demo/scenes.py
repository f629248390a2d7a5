"""Draws the subject of a demo picture in flat colour."""

import math
from collections.abc import Callable

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from collector.demo.moods import Mood

Colour = tuple[int, ...]


def mix(first: str | Colour, second: str | Colour, share: float) -> Colour:
    a, b = (ImageColor.getrgb(each) if isinstance(each, str) else each for each in (first, second))
    return tuple(round(x + (y - x) * share) for x, y in zip(a, b, strict=True))


class Canvas:
    """Coordinates run from 0 to 1 across and down; sizes are shares of the height."""

    def __init__(self, size: tuple[int, int], mood: Mood, rng: np.random.Generator) -> None:
        self.image = Image.new("RGB", size)
        self.draw = ImageDraw.Draw(self.image)
        self.width, self.height = size
        self.mood, self.rng, self.between = mood, rng, rng.uniform
        self.things: list[str] = []

    def accent(self) -> str:
        return str(self.rng.choice(self.mood.accents))

    def shape(self, x: float, y: float, size: float, points: list[tuple[float, float]], fill: str | Colour) -> None:
        scale = size * self.height
        self.draw.polygon([(x * self.width + dx * scale, y * self.height + dy * scale) for dx, dy in points], fill)

    def oval(self, x: float, y: float, across: float, down: float, fill: str | Colour) -> None:
        x, y, across, down = x * self.width, y * self.height, across * self.height, down * self.height
        self.draw.ellipse((x - across, y - down, x + across, y + down), fill)

    def gradient(self, top: float, bottom: float, start: str | Colour, end: str | Colour) -> None:
        for row in range(int(top * self.height), int(bottom * self.height) + 1):
            share = (row / self.height - top) / (bottom - top)
            self.draw.line((0, row, self.width, row), mix(start, end, min(1, max(0, share))))

    def ridge(self, level: float, height: float, fill: Colour, *, waves: float, sharp: bool = False) -> np.ndarray:
        xs = np.linspace(0, 1, 120)
        curves = [np.sin(xs * waves * 2.1**n + self.between(0, 6.3)) / 2**n for n in range(4 if sharp else 2)]
        layers = [1 / 2**n - 2 * np.abs(curve) if sharp else curve for n, curve in enumerate(curves)]
        ys = level - height * np.sum(layers, axis=0)
        outline = list(zip(xs * self.width, ys * self.height, strict=True))
        self.draw.polygon([*outline, (self.width, self.height), (0, self.height)], fill)
        return np.asarray(ys)

    def sky(self, horizon: float) -> float:
        mood = self.mood
        self.gradient(0, horizon, *mood.sky)
        self.gradient(horizon, 1, mood.sky[1], mood.sky[1])
        self.things.append("sky")
        x, y, radius = self.between(0.15, 0.85), self.between(0.15, horizon - 0.12), self.between(0.05, 0.1)
        if self.rng.random() > mood.unrest * 0.7:
            for ring in range(6, -1, -1):
                reach = radius * (1 + ring * 0.22)
                self.oval(x, y, reach, reach, mix(mood.light, mix(*mood.sky, y / horizon), (ring / 7) ** 0.5))
            self.things.append("moon" if "moonlit" in mood.adjectives else "sun")
        if clouds := int(self.rng.integers(0, 3 + int(5 * mood.unrest))):
            self.things.append("cloud")
        for _ in range(clouds):
            cx, cy = self.between(0, 1), self.between(0.05, horizon * 0.6)
            tint = mix(
                mix(*mood.sky, cy / horizon),
                mood.light if self.rng.random() > mood.unrest / 2 else mood.near,
                0.4,
            )
            for _ in range(7):
                self.oval(
                    cx + self.between(-0.1, 0.1),
                    cy + self.between(-0.02, 0.02),
                    self.between(0.05, 0.13),
                    0.028,
                    tint,
                )
        return x

    def water(self, level: float, light_x: float) -> None:
        mood = self.mood
        self.gradient(level, 1, mix(mood.water, mood.sky[1], 0.5), mix(mood.water, mood.near, 0.35))
        for _ in range(70):
            y = self.between(level + 0.01, 1)
            x = self.rng.normal(light_x, 0.02 + (y - level) * 0.22)
            self.oval(x, y, self.between(0.015, 0.07), 0.004, mix(mood.light, mood.water, self.between(0.1, 0.6)))

    def tree(self, x: float, y: float, size: float, shade: float = 0) -> None:
        leaves = mix(mix(self.mood.near, "#06140c", 0.35), self.mood.far, shade)
        self.shape(
            x,
            y,
            size,
            [(-0.04, 0.05), (-0.02, -0.6), (0.02, -0.6), (0.04, 0.05)],
            mix(leaves, "#22140c", 0.6),
        )
        for _ in range(26):
            dx, dy, radius = (
                self.rng.normal(0, 0.11),
                self.rng.normal(0.68, 0.13),
                size * self.between(0.06, 0.13),
            )
            self.oval(x + dx * size, y - dy * size, radius, radius, mix(leaves, self.accent(), self.between(0, 0.4)))


def seascape(canvas: Canvas) -> None:
    mood, level = canvas.mood, canvas.between(0.48, 0.68)
    canvas.water(level, canvas.sky(level))
    canvas.things += ["sea", "boat"]
    for y in sorted(canvas.between(level + 0.04, 0.84, canvas.rng.integers(1, 4))):
        x, size, lean = (
            canvas.between(0.15, 0.85),
            0.16 + (y - level) * 1.1,
            mood.unrest * canvas.between(-0.3, 0.3),
        )
        canvas.shape(
            x,
            y,
            size,
            [(-0.42, -0.1), (0.46, -0.12), (0.3, 0.05), (-0.3, 0.05)],
            mix(mood.near, "#2a120a", 0.7),
        )
        canvas.shape(x, y, size, [(-0.02, -0.15), (lean, -1.1), (-0.42, -0.17)], mix(mood.light, "#ffffff", 0.4))
        canvas.shape(x, y, size, [(0.03, -0.15), (lean + 0.03, -0.9), (0.4, -0.17)], canvas.accent())
    if mood.unrest > 0.4:
        canvas.things.append("wave")
        for row in (0.86, 0.93):
            canvas.ridge(row, 0.045, mix(mood.light, mood.water, 0.4), waves=6, sharp=True)
            canvas.ridge(row + 0.025, 0.04, mix(mood.water, mood.near, row - 0.5), waves=6, sharp=True)


def countryside(canvas: Canvas) -> None:
    mood, level = canvas.mood, canvas.between(0.45, 0.62)
    canvas.sky(level)
    canvas.things += ["field", "tree"]
    for layer in range(4):
        ground = mix(mix(mood.far, mood.near, layer / 3), canvas.accent(), 0.25 * (layer % 2))
        ys = canvas.ridge(level + layer * (0.9 - level) / 3.3, 0.04, ground, waves=canvas.between(3, 7))
        for x in canvas.between(0.05, 0.95, canvas.rng.integers(1, 4) if 0 < layer < 3 else 0):
            canvas.tree(x, ys[int(x * 119)] + 0.02, canvas.between(0.1, 0.2) * layer)
        if layer == 2 and canvas.rng.random() < 0.6:
            x = canvas.between(0.2, 0.8)
            y = ys[int(x * 119)] + 0.05
            canvas.shape(x, y, 0.15, [(-0.6, 0), (-0.6, -0.6), (0.6, -0.6), (0.6, 0)], mix(mood.light, mood.far, 0.2))
            canvas.shape(
                x,
                y,
                0.15,
                [(-0.75, -0.58), (-0.4, -1.05), (0.4, -1.05), (0.75, -0.58)],
                mix("#a8402a", mood.near, 0.3),
            )
            canvas.shape(x, y, 0.15, [(-0.1, 0), (-0.1, -0.38), (0.14, -0.38), (0.14, 0)], mood.near)
            canvas.things.append("house")
    for _ in range(int(canvas.rng.integers(0, 140))):
        canvas.oval(canvas.between(0, 1), canvas.between(0.86, 1), 0.009, 0.007, canvas.accent())


def mountains(canvas: Canvas) -> None:
    mood = canvas.mood
    light_x = canvas.sky(0.55)
    canvas.things += ["mountain", "lake"]
    for layer in range(3):
        rock = mix(mix(mood.far, mood.light, 0.3 * (layer == 0)), mood.near, layer / 2.6)
        canvas.ridge(0.42 + layer * 0.12, 0.11 - layer * 0.03, rock, waves=canvas.between(2.5, 5), sharp=True)
    canvas.water(canvas.between(0.72, 0.8), light_x)
    side = canvas.rng.choice([0.02, 0.78])
    for x in canvas.between(side, side + 0.2, canvas.rng.integers(0, 5)):
        size = canvas.between(0.3, 0.6)
        for tier in range(6):
            top, spread = -1 + tier * 0.14, 0.07 + tier * 0.03
            canvas.shape(
                x,
                1,
                size,
                [(0, top), (spread, top + 0.3), (-spread, top + 0.3)],
                mix(mood.near, "#04100c", 0.6),
            )
        canvas.things.append("tree")


def city(canvas: Canvas) -> None:
    mood, quay = canvas.mood, canvas.between(0.68, 0.8)
    light_x = canvas.sky(quay - 0.1)
    canvas.things += ["tower", "window", "river"]
    for layer in range(3):
        for x in canvas.between(0, 1, 11):
            half, tall = canvas.between(0.035, 0.075), canvas.between(0.12, 0.5 - layer * 0.11)
            wall = mix(mix(mood.far, mood.near, layer / 2.4), canvas.accent(), canvas.between(0, 0.2 * layer))
            roof = -tall - canvas.rng.choice([0, 0.05, 0.13])
            canvas.shape(x, quay, 1, [(-half, 0), (-half, -tall), (0, roof), (half, -tall), (half, 0)], wall)
            for floor in np.arange(0.04, tall - 0.02, 0.055) if layer else []:
                for dx in (-half / 2, half / 4):
                    pane = [
                        (dx, -floor),
                        (dx + 0.016, -floor),
                        (dx + 0.016, 0.026 - floor),
                        (dx, 0.026 - floor),
                    ]
                    canvas.shape(x, quay, 1, pane, mix(mood.light, wall, canvas.between(0, 0.8)))
    canvas.water(quay, light_x)


def forest(canvas: Canvas) -> None:
    mood = canvas.mood
    canvas.sky(0.7)
    canvas.things += ["forest", "tree", "path"]
    canvas.ridge(0.68, 0.02, mix(mood.far, mood.near, 0.7), waves=4)
    x = canvas.between(0.35, 0.65)
    canvas.shape(
        x,
        0.69,
        1,
        [(-0.01, 0), (0.02, 0), (0.1, 0.12), (0.26, 0.32), (-0.24, 0.32), (-0.02, 0.12)],
        mix(mood.light, mood.far, 0.45),
    )
    for depth in np.linspace(0, 1, 13):
        aside = canvas.rng.choice([-1, 1]) * (0.07 + depth * 0.2 + canvas.between(0, 0.3))
        canvas.tree(x + aside, 0.7 + depth * 0.26, 0.3 + depth * 0.6, shade=0.7 * (1 - depth))


def flowers(canvas: Canvas) -> None:
    mood, x = canvas.mood, canvas.between(0.42, 0.58)
    canvas.gradient(0, 0.76, mix(mood.sky[0], mood.far, 0.5), mix(*mood.sky, 0.75))
    canvas.gradient(0.76, 1, mix(mood.near, "#7a4a28", 0.5), mix(mood.near, "#2a180c", 0.5))
    canvas.things += ["flower", "vase", "table"]
    blooms = [(canvas.rng.normal(x, 0.14), canvas.between(0.14, 0.5)) for _ in range(int(canvas.rng.integers(7, 16)))]
    for bx, by in blooms:
        stem = (x * canvas.width, 0.64 * canvas.height, bx * canvas.width, by * canvas.height)
        canvas.draw.line(stem, mix("#2f5a2a", mood.near, 0.4), 5)
        canvas.oval(
            (x + bx) / 2 + canvas.between(-0.05, 0.05),
            (0.62 + by) / 2,
            0.04,
            0.018,
            mix("#3f7233", mood.near, 0.4),
        )
    belly = canvas.between(0.04, 0.08)
    side = [(0.05 + belly * math.sin(t * 2.9) ** 2, t * 0.3) for t in np.linspace(0, 1, 16).tolist()]
    canvas.oval(x + 0.04, 0.88, 0.15, 0.025, mix(mood.near, "#000000", 0.5))
    canvas.shape(x, 0.58, 1, side + [(-dx, dy) for dx, dy in side[::-1]], mix(mood.water, mood.light, 0.3))
    canvas.shape(x, 0.58, 1, [(dx * 0.45, dy) for dx, dy in side] + side[::-1], mix(mood.water, mood.near, 0.3))
    for bx, by in blooms:
        colour, radius = canvas.accent(), canvas.between(0.022, 0.04)
        for angle in np.arange(7) * 0.9:
            px = bx + math.cos(angle) * radius * 1.2 * canvas.height / canvas.width
            canvas.oval(
                px,
                by + math.sin(angle) * radius * 1.2,
                radius,
                radius,
                mix(colour, mood.near, canvas.between(0, 0.25)),
            )
        canvas.oval(bx, by, radius * 0.7, radius * 0.7, mix(mood.light, "#6a3a10", 0.6))
    for _ in range(int(canvas.rng.integers(0, 3))):
        canvas.oval(
            x + canvas.rng.choice([-1, 1]) * canvas.between(0.2, 0.33),
            canvas.between(0.84, 0.9),
            0.045,
            0.042,
            canvas.accent(),
        )
        canvas.things.append("fruit")


SCENES: dict[str, Callable[[Canvas], None]] = {
    scene.__name__: scene for scene in (seascape, countryside, mountains, city, forest, flowers)
}
