"""Turns a picture file of any supported kind into upright sRGB renditions with no metadata."""

import io
import math
import struct
from contextlib import suppress
from typing import IO, Any

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, JpegImagePlugin, UnidentifiedImageError

from collector.core.errors import InputError
from collector.pictures.renditions import LARGE, MEDIUM, THUMBNAIL, Rendition

MAX_FILE_BYTES = 500 * 2**20
MAX_PIXELS = 120_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF", "GIF", "BMP", "JPEG2000")
FORMATS_IN_WORDS = "JPEG, PNG, WebP, TIFF, HEIC, AVIF, GIF, BMP or JPEG 2000"
JPEG_END = b"\xff\xd9"
BROKEN_EXIF = (SyntaxError, ValueError, TypeError, struct.error)  # browsers, too, show such a picture as it is
TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

# The limit above is checked before any pixel is decoded, with a clearer message than Pillow's.
Image.MAX_IMAGE_PIXELS = None
pillow_heif.register_heif_opener(thumbnails=False)


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"larger than the limit of {MAX_FILE_BYTES // 2**20} MB")


def render(file: IO[bytes]) -> tuple[tuple[int, int], dict[Rendition, bytes]]:
    """Return the size of the large rendition, and the bytes of all three."""
    try:
        try:
            return _render(*_load(file))
        except OSError:
            if whole := _with_jpeg_end(file):
                return _render(*whole)
            raise
    except InputError:
        raise
    except UnidentifiedImageError:
        raise InputError(f"not a {FORMATS_IN_WORDS} picture") from None
    except Exception as error:  # an odd file can fail anywhere in a decoder, and must not stop the others
        raise InputError(f"cannot be read ({' '.join(str(error).split()) or type(error).__name__})") from None


def _load(file: IO[bytes]) -> tuple[Image.Image, tuple[int, int]]:
    """Decode a picture, perhaps at a reduced size, and return it with its full size."""
    with Image.open(file, formats=FORMATS) as image:
        full_size = image.size
        if image.width * image.height > MAX_PIXELS:
            size = f"{image.width:,} × {image.height:,}"
            raise InputError(f"{size} pixels is over the limit of {MAX_PIXELS // 10**6} megapixels")
        # JPEG can decode at a half, a quarter or an eighth of its size for a fraction of the work.
        image.draft(None, _fit(full_size, LARGE.long_side // 2))
        image.load()
        with suppress(*BROKEN_EXIF):
            image.getexif()  # while the file is open
    return image, full_size


def _with_jpeg_end(file: IO[bytes]) -> tuple[Image.Image, tuple[int, int]] | None:
    """Load a JPEG that lacks only its end marker, or return None if it lacks pixels too."""
    file.seek(0)
    data = file.read().removesuffix(JPEG_END[:1])
    if not data.startswith(b"\xff\xd8"):
        return None
    # If pixels are missing, junk in their place changes the picture.
    (image, full_size), (with_junk, _) = (
        _load(io.BytesIO(data + junk + JPEG_END)) for junk in (b"", bytes(range(37, 255, 3)) * 8)
    )
    # Cut at a restart marker, it skips the junk and leaves the rest mid-grey.
    ends_blank = image.crop((0, image.height - 1, *image.size)).convert("L").getextrema() == (128, 128)
    return (image, full_size) if image.tobytes() == with_junk.tobytes() and not ends_blank else None


def _upright(image: Image.Image) -> Image.Image:
    """Rotate the picture as its EXIF says. Pillow's exif_transpose fails on a field of the wrong type."""
    with suppress(*BROKEN_EXIF):
        if (turn := TO_UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))) is not None:
            return image.transpose(turn)
    return image


def _render(original: Image.Image, full_size: tuple[int, int]) -> tuple[tuple[int, int], dict[Rendition, bytes]]:
    upright = _upright(original)
    large = _shrink(_to_srgb(upright), LARGE.long_side)

    quality: dict[str, Any] = {"quality": 88}
    if large is upright and large.size == full_size and isinstance(original, JpegImagePlugin.JpegImageFile):
        # CLIP reads this rendition and reacts to a second, different compression.
        quality = {"qtables": original.quantization, "subsampling": JpegImagePlugin.get_sampling(original)}
    elif max(large.size) <= MEDIUM.long_side:
        quality = {"quality": 98, "subsampling": 0}

    large = large.copy()  # it may still be the opened file, whose decoder needs its own info
    large.info.clear()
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
        except OSError, ImageCms.PyCMSError:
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
