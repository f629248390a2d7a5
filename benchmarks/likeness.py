"""How often a new scan is let through, and a different picture is, among a folder's most similar paintings.

Run it with DIPTYCH_HOME set to an installation that holds real paintings.
"""

import io
import random
import time

import django
from PIL import Image, ImageEnhance


def rescanned(image: Image.Image, rng: random.Random, most_cropped: float) -> Image.Image:
    left, top, right, bottom = (rng.uniform(0, most_cropped) for _ in range(4))
    box = (left * image.width, top * image.height, (1 - right) * image.width, (1 - bottom) * image.height)
    image = image.rotate(rng.uniform(-0.5, 0.5), Image.Resampling.BICUBIC).crop(box)
    for enhancer in (ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color):
        image = enhancer(image).enhance(rng.uniform(0.8, 1.2))
    data = io.BytesIO()
    image.save(data, "JPEG", quality=rng.randint(50, 90))
    return Image.open(data)


def main() -> None:
    from collector.models import Painting
    from collector.pictures.likeness import is_same_picture
    from collector.similarity.embedding import open_picture
    from collector.similarity.stored import nearest

    rng, started = random.Random(0), time.perf_counter()
    passed: dict[str, list[bool]] = {}
    for painting in Painting.objects.exclude(digest="").order_by("pk"):
        image = open_picture(painting.digest, 200)
        neighbour = nearest(painting)[0][0]
        others = {
            "A new scan, each edge cropped by up to 2%": rescanned(image, rng, 0.02),
            "A new scan, each edge cropped by up to 6%": rescanned(image, rng, 0.06),
            "Its nearest neighbour, at the same size": open_picture(neighbour.digest, 200).resize(image.size),
        }
        for name, other in others.items():
            passed.setdefault(name, []).append(is_same_picture(image, other))
    for name, verdicts in passed.items():
        print(f"{name}: {sum(verdicts):,} of {len(verdicts):,} taken for the same picture")
    print(f"{1000 * (time.perf_counter() - started) / sum(map(len, passed.values())):.0f} ms a pair")


if __name__ == "__main__":
    django.setup()
    main()
