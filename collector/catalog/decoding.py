"""Turns a picture file of any supported kind into upright sRGB renditions with no metadata."""

import io
import math
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageCms, ImageOps, JpegImagePlugin, UnidentifiedImageError

from collector.catalog.renditions import LARGE, MEDIUM, THUMBNAIL, Rendition
from collector.errors import InputError

MAX_FILE_BYTES = 500 * 2**20
MAX_PIXELS = 120_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF")

# The limit above is checked before any pixel is decoded, with a clearer message than Pillow's.
Image.MAX_IMAGE_PIXELS = None


def render(path: Path) -> tuple[tuple[int, int], dict[Rendition, bytes]]:
    """The size of the large rendition, and the bytes of all three."""
    try:
        with Image.open(path, formats=FORMATS) as original:
            if original.width * original.height > MAX_PIXELS:
                size = f"{original.width:,} × {original.height:,}"
                raise InputError(f"{size} pixels is over the limit of {MAX_PIXELS // 10**6} megapixels")
            return _render(original)
    except UnidentifiedImageError:
        raise InputError("not a JPEG, PNG, WebP or TIFF picture") from None
    except (OSError, ValueError, SyntaxError, EOFError, ImageCms.PyCMSError) as error:
        raise InputError(f"cannot be read ({error})") from None


def _render(original: Image.Image) -> tuple[tuple[int, int], dict[Rendition, bytes]]:
    full_size = original.size
    # JPEG can decode at a half, a quarter or an eighth of its size for a fraction of the work.
    original.draft(None, _fit(full_size, LARGE.long_side // 2))
    original.load()
    ImageOps.exif_transpose(original, in_place=True)
    large = _shrink(_to_srgb(original), LARGE.long_side)
    large.info.clear()

    quality: dict[str, Any] = {"quality": 88}
    if large is original and large.size == full_size and isinstance(original, JpegImagePlugin.JpegImageFile):
        # CLIP reads this rendition and reacts to a second, different compression.
        quality = {"qtables": original.quantization, "subsampling": JpegImagePlugin.get_sampling(original)}
    elif max(large.size) <= MEDIUM.long_side:
        quality = {"quality": 98, "subsampling": 0}

    medium = _shrink(large, MEDIUM.long_side)
    return large.size, {
        LARGE: _encode(large, "JPEG", **quality),
        MEDIUM: _encode(medium, "JPEG", quality=76, optimize=True),
        THUMBNAIL: _encode(_shrink(medium, THUMBNAIL.long_side), "WEBP", quality=62, method=2),
    }


def _to_srgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith("I") or image.mode == "F":
        # convert() would clip deep greys to white.
        pixels = np.asarray(image)
        top = float(pixels.max())
        white = 65535 if image.mode.startswith("I;16") or top > 255 else 255 if top > 1 else 1
        image = Image.fromarray((pixels * np.float32(255 / max(white, top))).clip(0).round().astype(np.uint8))
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        image = Image.new("RGB", layer.size, "white")
        image.paste(layer, mask=layer)
    if profile and image.mode in ("RGB", "CMYK"):
        try:
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            if "srgb" not in ImageCms.getProfileDescription(source).lower():
                image = (
                    ImageCms.profileToProfile(image, source, ImageCms.createProfile("sRGB"), outputMode="RGB") or image
                )
        except (OSError, ImageCms.PyCMSError):
            pass  # Browsers, too, show a picture whose profile is broken as it is.
    return image if image.mode == "RGB" else image.convert("RGB")


def _fit(size: tuple[int, int], long_side: int) -> tuple[int, int]:
    scale = min(1, long_side / max(size))
    return math.ceil(size[0] * scale - 1e-9), math.ceil(size[1] * scale - 1e-9)


def _shrink(image: Image.Image, long_side: int) -> Image.Image:
    size = _fit(image.size, long_side)
    return image if size == image.size else image.resize(size, Image.Resampling.HAMMING, reducing_gap=2)


def _encode(image: Image.Image, file_format: str, **options: Any) -> bytes:
    data = io.BytesIO()
    image.save(data, file_format, **options)
    return data.getvalue()
