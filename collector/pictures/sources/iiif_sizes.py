"""Works out what to ask a IIIF image service for, from its info.json."""

import math
import re
from typing import Any

from collector.pictures.renditions import LARGE
from collector.pictures.sources.iiif_documents import Image, Node, nodes


def request_for(image: Image, info: Node) -> str:
    """Return the address of the picture at the size that is kept, or the nearest that the service offers."""
    described = f"{info.get('@context')} {info.get('type')}"
    version = 3 if re.search(r"image/3|ImageService3", described) else 2 if "image/2" in described else 1
    size = _size(image, info, version) or ("max" if version == 3 else "full")
    return f"{image.service}/{image.region}/{size}/{image.rotation}/{'native' if version == 1 else 'default'}.jpg"


def _size(image: Image, info: Node, version: int) -> str:
    """Return the size parameter, or "" for the whole size."""
    width, height = _number(info, "width"), _number(info, "height")
    if pixels := re.fullmatch(r"\d+,\d+,(\d{1,9}),(\d{1,9})", image.region):
        width, height = map(int, pixels.groups())
    elif image.region != "full":
        return f"!{LARGE.long_side},{LARGE.long_side}"
    if not (width and height):
        return ""
    # Version 2 keeps its limits in the profile.
    limits = info | {name: value for each in nodes(info.get("profile")) for name, value in each.items()}
    most_width = _number(limits, "maxWidth") or width
    most_height = _number(limits, "maxHeight") or _number(limits, "maxWidth") or height
    most_area = _number(limits, "maxArea") or width * height
    allowed = min(most_width / width, most_height / height, math.sqrt(most_area / (width * height)))
    scale = min(allowed, LARGE.long_side / max(width, height))
    if scale >= 1:
        return ""
    if re.search(r"level[12]|sizeByW\b", f"{info.get('profile')} {info.get('extraFeatures')}"):
        # The service rounds the height, which must stay within the limits too.
        widest = math.floor(math.floor(height * allowed + 1e-9) * width / height + 1e-9)
        return f"{max(1, min(round(width * scale), widest))},"
    sizes = sorted((_number(each, "width"), _number(each, "height")) for each in nodes(info.get("sizes")))
    enough = [each for each in sizes if each[0] >= width * scale - 1]
    if not enough:
        return ""
    return f"{enough[0][0]},{enough[0][1] if version == 3 else ''}"


def _number(node: Node, name: str) -> int:
    value: Any = node.get(name)
    return int(value) if re.fullmatch(r"[0-9]{1,15}", str(value)) else 0
