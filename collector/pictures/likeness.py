"""Tells whether two files show one picture, though scanned at another size, crop or exposure."""

import numpy as np
from PIL import Image, ImageFilter

SIDE = 48
MOST_CROPPED = 0.08  # of each edge
MOST_STRETCHED = 1.2
LEAST_CORRELATION = 0.75  # of the fine detail, once aligned
MOST_COLOUR_SHIFT = 45  # the mean difference of a channel, out of 255
PLAIN_BELOW = 0.25  # a picture with less detail than this is judged by its colour
MOST_PLAIN_SHIFT = 8


def is_same_picture(first: Image.Image, second: Image.Image) -> bool:
    stretch = (first.width / first.height) / (second.width / second.height)
    if not 1 / MOST_STRETCHED <= stretch <= MOST_STRETCHED:
        return False
    correlation, colour_shift = compare(first, second)
    if correlation is None:
        return colour_shift <= MOST_PLAIN_SHIFT
    return correlation >= LEAST_CORRELATION and colour_shift <= MOST_COLOUR_SHIFT


def compare(first: Image.Image, second: Image.Image) -> tuple[float | None, float]:
    """Return the correlation of their detail (None if both are plain) and the difference of their colours."""
    pair = [image.convert("RGB").resize((3 * SIDE, 3 * SIDE), Image.Resampling.BOX) for image in (first, second)]
    grey = [image.convert("L") for image in pair]
    crops = np.zeros(4)  # of each edge: positive crops the first picture, and negative the second

    def details(crops: np.ndarray, side: int) -> list[np.ndarray]:
        return [_detail(image) for image in _cropped(grey, crops, side)]

    def fit(crops: np.ndarray, side: int) -> float:
        one, other = details(crops, side)
        return float((one * other).mean() / max(one.std() * other.std(), 1e-6))

    # From coarse to fine, move one edge at a time for as long as the fit improves.
    for side, step in ((SIDE // 3, 0.04), (SIDE // 2, 0.02), (SIDE, 0.01), (SIDE, 0.005)):
        for _ in range(6):
            moves = [crops, *(crops + step * move for move in (*np.eye(4), *-np.eye(4)))]
            best = max((move for move in moves if abs(move).max() <= MOST_CROPPED), key=lambda move: fit(move, side))
            if best is crops:
                break
            crops = best
    one, other = (np.asarray(image, np.float32) for image in _cropped(pair, crops, SIDE // 4))
    is_plain = all(detail.std() < PLAIN_BELOW for detail in details(crops, SIDE))
    return None if is_plain else fit(crops, SIDE), float(np.abs(one - other).mean())


def _cropped(pair: list[Image.Image], crops: np.ndarray, side: int) -> list[Image.Image]:
    results = []
    for image, own in zip(pair, (crops.clip(0), (-crops).clip(0)), strict=True):
        left, top, right, bottom = own * image.width
        box = (left, top, image.width - right, image.height - bottom)
        results.append(image.resize((side, side), Image.Resampling.BILINEAR, box))
    return results


def _detail(grey: Image.Image) -> np.ndarray:
    """Return the fine detail, with strong edges damped. Broad shapes are alike in every portrait or horizon."""
    detail = np.asarray(grey, np.float32) - np.asarray(grey.filter(ImageFilter.GaussianBlur(1.5)), np.float32)
    detail = np.sign(detail) * np.sqrt(np.abs(detail))
    return detail - detail.mean()
