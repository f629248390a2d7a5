"""Repaints a flat scene in the manner of a style."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter
from scipy.spatial import cKDTree

Brush = Callable[[Image.Image, np.random.Generator], Image.Image]


def _dabs(
    scene: Image.Image,
    rng: np.random.Generator,
    passes: list[tuple[int, float, int]],
    *,
    jitter: float,
    swirl: float,
) -> Image.Image:
    """Paint over a picture with strokes.

    Each pass is a number of strokes, their length and their width. The last keeps to the edges.
    """
    pixels = np.asarray(scene, float)
    edges = np.asarray(scene.convert("L").filter(ImageFilter.FIND_EDGES).filter(ImageFilter.BoxBlur(3)), float) + 0.3
    canvas = scene.filter(ImageFilter.GaussianBlur(2))
    draw = ImageDraw.Draw(canvas)
    phase = rng.uniform(0, 6.3, 2)
    for number, (count, length, width) in enumerate(passes, 1):
        spots = rng.choice(edges.size, count, p=(edges / edges.sum()).ravel() if number == len(passes) else None)
        ys, xs = np.divmod(spots, scene.width)
        colours = pixels[ys, xs] + rng.normal(0, jitter, (count, 1)) + rng.normal(0, jitter * 0.7, (count, 3))
        angles = swirl * (np.sin(xs / 70 + phase[0]) + np.cos(ys / 55 + phase[1])) + rng.normal(-0.15, 0.22, count)
        dx, dy = np.cos(angles) * length / 2, np.sin(angles) * length / 2
        strokes = np.column_stack([xs - dx, ys - dy, xs + dx, ys + dy]).tolist()
        for stroke, colour in zip(strokes, colours.clip(0, 255).astype(int).tolist(), strict=True):
            if length:
                draw.line(stroke, tuple(colour), width)
            else:
                draw.circle(stroke[:2], width / 2, tuple(colour))
    return canvas.filter(ImageFilter.GaussianBlur(0.6))


def impressionism(scene: Image.Image, rng: np.random.Generator) -> Image.Image:
    return _dabs(scene, rng, [(4000, 24, 7), (5000, 13, 4), (5000, 7, 3)], jitter=7, swirl=0.12)


def pointillism(scene: Image.Image, rng: np.random.Generator) -> Image.Image:
    return _dabs(scene, rng, [(16000, 0, 7), (7000, 0, 5)], jitter=17, swirl=0)


def expressionism(scene: Image.Image, rng: np.random.Generator) -> Image.Image:
    vivid = ImageEnhance.Color(scene).enhance(1.35)
    return _dabs(vivid, rng, [(3500, 42, 6), (3500, 24, 3), (4000, 10, 3)], jitter=13, swirl=0.6)


def cubism(scene: Image.Image, rng: np.random.Generator) -> Image.Image:
    pixels = np.asarray(scene, float)
    ys, xs = np.mgrid[: scene.height, : scene.width]
    centres = rng.uniform(0, 1, (70, 2)) * scene.size
    facet = cKDTree(centres).query(np.column_stack([xs.ravel(), ys.ravel()]), p=1)[1].reshape(xs.shape)
    shift, slope = rng.normal(0, 11, (70, 2)).astype(int), rng.normal(0, 0.4, (70, 2))
    moved = pixels[(ys + shift[facet, 1]).clip(0, scene.height - 1), (xs + shift[facet, 0]).clip(0, scene.width - 1)]
    shade = (xs - centres[facet, 0]) * slope[facet, 0] + (ys - centres[facet, 1]) * slope[facet, 1]
    moved += shade.clip(-30, 30)[..., None] + rng.normal(0, 7, (70, 3))[facet]
    moved[(np.roll(facet, 1, 0) != facet) | (np.roll(facet, 1, 1) != facet)] *= 0.7
    return _grain(moved, rng, 5)


def woodblock(scene: Image.Image, rng: np.random.Generator) -> Image.Image:
    paper = np.array([240, 228, 200])
    lines = np.asarray(scene.convert("L").filter(ImageFilter.FIND_EDGES)) > 26
    pixels = np.asarray(scene, float) * 0.84 + paper * 0.16
    pixels[lines] *= 0.45
    pixels[:12] = pixels[-12:] = pixels[:, :12] = pixels[:, -12:] = paper
    return _grain(pixels + rng.normal(0, 2.5, (scene.height, 1, 1)), rng, 6)


def _grain(pixels: np.ndarray, rng: np.random.Generator, strength: float) -> Image.Image:
    grainy = pixels + rng.normal(0, strength, (*pixels.shape[:2], 1))
    return Image.fromarray(grainy.clip(0, 255).astype(np.uint8)).filter(ImageFilter.GaussianBlur(0.5))


STYLES: dict[str, Brush] = {
    brush.__name__.title(): brush for brush in (impressionism, pointillism, expressionism, cubism, woodblock)
}
