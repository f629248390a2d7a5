"""Reads IIIF Presentation documents, of versions 2 and 3. A part of the wrong shape counts as absent."""

import html
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.utils.html import strip_tags

Node = dict[str, Any]
LINE_BREAKS = re.compile(r"(?i)<br\s*/?>|</p>")


class Image(NamedTuple):
    address: str  # of a file that is always there
    service: str = ""  # that gives other sizes
    region: str = "full"
    rotation: str = "0"


def nodes(value: Any) -> list[Node]:
    """Return the objects of a property, which may hold one, a list, or plain addresses."""
    listed = value if isinstance(value, list) else [value]
    return [each if isinstance(each, dict) else {"id": each} for each in listed if isinstance(each, dict | str)]


def id_of(node: Node) -> str:
    found = node.get("id") or node.get("@id")
    return found.strip() if isinstance(found, str) else ""


def type_of(node: Node) -> str:
    return str(node.get("type") or node.get("@type") or "").rpartition(":")[2]


def text_of(value: Any) -> str:
    """Return a label or a value as plain text, in English if it has several languages."""
    by_language: dict[str, list[Any]] = {}
    for each in value if isinstance(value, list) else [value]:
        if not isinstance(each, dict):
            by_language.setdefault("none", []).append(each)
        elif "@value" in each:
            by_language.setdefault(str(each.get("@language", "none")), []).append(each["@value"])
        else:
            by_language |= {tag: texts if isinstance(texts, list) else [texts] for tag, texts in each.items()}
    ranked = sorted(by_language, key=lambda tag: (tag.partition("-")[0] != "en", tag != "none"))
    texts = [_without_markup(str(each)) for each in by_language[ranked[0]] if each is not None] if ranked else []
    return "; ".join(filter(None, texts))


def _without_markup(text: str) -> str:
    if re.search(r"</\w+>|<br\s*/?>", text):
        text = html.unescape(strip_tags(LINE_BREAKS.sub(" ", text[:100_000])))
    return " ".join(text.split())


def members(collection: Node) -> list[Node]:
    """Return a collection's manifests and collections, and the next of its pages."""
    listed = collection.get("items") or collection.get("members")
    found = nodes(listed) if listed else nodes(collection.get("collections")) + nodes(collection.get("manifests"))
    pages = nodes(collection.get("next") or (None if found else collection.get("first")))
    return found + [page | {"is_page": True} for page in pages]


def is_whole(node: Node) -> bool:
    """Whether the node has its content, and is no reference to a document of its own."""
    return any(name in node for name in ("items", "sequences", "members", "collections", "manifests"))


def canvases(manifest: Node) -> list[Node]:
    first_sequence = nodes(manifest.get("sequences"))[:1]
    return nodes(first_sequence[0].get("canvases") if first_sequence else manifest.get("items"))


def image_on(canvas: Node) -> Image | None:
    """Return the picture that fills the canvas: the first, where there is a choice or a composition."""
    pages = nodes(canvas.get("items"))
    annotations = nodes(canvas.get("images")) + [each for page in pages for each in nodes(page.get("items"))]
    annotations.sort(key=lambda each: "#xywh" in str(each.get("target") or each.get("on")))
    bodies = (body for each in annotations for body in nodes(each.get("body") or each.get("resource")))
    return next((image for body in bodies for image in _images(body)), None)


def _images(body: Node) -> Iterator[Image]:
    kind = type_of(body)
    if kind == "Choice":
        for option in nodes(body.get("default")) + nodes(body.get("items") or body.get("item")):
            yield from _images(option)
    elif kind == "SpecificResource":
        selector = next((each for each in nodes(body.get("selector")) if type_of(each) == "ImageApiSelector"), {})
        part = {name: str(selector[name]) for name in ("region", "rotation") if name in selector}
        for source in nodes(body.get("source") or body.get("full")):
            yield from (image._replace(**part) for image in _images(source))
    elif kind == "Image" or (not kind and str(body.get("format")).startswith("image/")):
        services = [id_of(each) for each in nodes(body.get("service")) if _is_image_service(each)]
        image = Image(id_of(body), next(iter(services), "").removesuffix("/info.json").rstrip("/"))
        if image.address or image.service:
            yield image


def _is_image_service(service: Node) -> bool:
    said = f"{type_of(service)} {service.get('@context')} {service.get('profile')}"
    return bool(re.search(r"ImageService|/api/image/|image-api", said)) or service.keys() <= {"id", "@id"}


def description(*parts: Node) -> dict[str, str]:
    """Return the metadata of a manifest and one of its canvases, where the canvas's own values win."""
    found: dict[str, str] = {}
    for part in parts:
        own: dict[str, str] = {}
        for entry in nodes(part.get("metadata")):
            if (label := text_of(entry.get("label"))) and (value := text_of(entry.get("value"))):
                own[label] = f"{own[label]}; {value}" if label in own else value
        credit = text_of(part.get("attribution")) or "".join(
            text_of(each.get("value")) for each in nodes(part.get("requiredStatement"))
        )
        stated = {
            "rights": "; ".join(map(id_of, nodes(part.get("rights") or part.get("license")))),
            "attribution": credit,
            "summary": text_of(part.get("summary") or part.get("description")),
        }
        found |= own | {name: text for name, text in stated.items() if text}
    return found
