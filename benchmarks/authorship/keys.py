"""Key presses as DevTools events, which a page receives as trusted."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

ALT, CONTROL, META, SHIFT = 1, 2, 4, 8
MODIFIERS = {"ALT": ALT, "CTRL": CONTROL, "WIN": META, "SHIFT": SHIFT}
# The dataset's names, with the key, code and key code that a browser gives. Tab is left out: it would leave the box.
NAMED = {
    "SHIFT": ("Shift", "ShiftLeft", 16),
    "CTRL": ("Control", "ControlLeft", 17),
    "ALT": ("Alt", "AltLeft", 18),
    "WIN": ("Meta", "MetaLeft", 91),
    "CAPS_LOCK": ("CapsLock", "CapsLock", 20),
    "BKSP": ("Backspace", "Backspace", 8),
    "DELETE": ("Delete", "Delete", 46),
    "END": ("End", "End", 35),
    "HOME": ("Home", "Home", 36),
    "ARW_LEFT": ("ArrowLeft", "ArrowLeft", 37),
    "ARW_UP": ("ArrowUp", "ArrowUp", 38),
    "ARW_RIGHT": ("ArrowRight", "ArrowRight", 39),
    "ARW_DOWN": ("ArrowDown", "ArrowDown", 40),
}
# A US keyboard.
PUNCTUATION = {
    " ": ("Space", 32),
    ";:": ("Semicolon", 186),
    "=+": ("Equal", 187),
    ",<": ("Comma", 188),
    "-_": ("Minus", 189),
    ".>": ("Period", 190),
    "/?": ("Slash", 191),
    "`~": ("Backquote", 192),
    "[{": ("BracketLeft", 219),
    "\\|": ("Backslash", 220),
    "]}": ("BracketRight", 221),
    "'\"": ("Quote", 222),
} | {f"{digit}{shifted}": (f"Digit{digit}", 48 + digit) for digit, shifted in enumerate(")!@#$%^&*(")}
PLACES = {character: place for characters, place in PUNCTUATION.items() for character in characters}


class Stroke(NamedTuple):
    """A character or one of NAMED, with its times in milliseconds."""

    key: str
    pressed: float
    released: float


def describe(name: str) -> dict[str, Any]:
    if len(name) != 1:
        key, code, number = NAMED.get(name.upper(), ("Unidentified", "", 0))
    elif name.isascii() and name.isalpha():
        key, code, number = name, f"Key{name.upper()}", ord(name.upper())
    else:
        key, code, number = name, *PLACES.get(name, ("", 0))
    return {"key": key, "code": code, "windowsVirtualKeyCode": number}


def key_events(strokes: Sequence[Stroke]) -> Iterator[tuple[float, dict[str, Any]]]:
    """Every press and release in order of time, so that keys overlap as they did."""
    moments = [(at, index, up) for index, stroke in enumerate(strokes) for up, at in enumerate(stroke[1:])]
    modifiers = 0
    for at, index, is_release in sorted(moments):
        name = strokes[index].key
        modifier = MODIFIERS.get(name, 0)
        modifiers = modifiers & ~modifier if is_release else modifiers | modifier
        event = describe(name) | {"modifiers": modifiers, "type": "keyUp" if is_release else "rawKeyDown"}
        if not is_release and len(name) == 1 and not modifiers & ~SHIFT:
            event |= {"type": "keyDown", "text": name}
        yield at, event
