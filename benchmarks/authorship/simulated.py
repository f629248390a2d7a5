"""Honest writers for whom there is no recording. All are simulated in Chromium, and none was checked on a device.

In a test: focus the box, then `steps.perform(page, swipe(text, made_up_rhythm(rng), rng))`. A phone needs a context
made with its device's options.
"""

import json
import re
from collections.abc import Callable, Iterator
from itertools import batched
from random import Random

from benchmarks.authorship.devices import ANDROID, COMPUTER, IPHONE, KEYBOARD_ONLY, Device
from benchmarks.authorship.keys import Stroke, describe
from benchmarks.authorship.rhythm import Rhythm
from benchmarks.authorship.steps import (
    BOX,
    KEY_EVENT,
    Command,
    Step,
    compose,
    correct_last,
    insert,
    script,
    select_last,
    strike,
)

type Steps = Iterator[Step]
THUMBS_ARE_SLOWER = 1.4
# A headless window never loses the focus. A frame that takes it gives the page the same trusted events.
LEAVE = """{
    const elsewhere = document.body.appendChild(document.createElement("iframe"));
    elsewhere.id = "elsewhere";
    document.hasFocus = () => false;
    elsewhere.contentWindow.focus();
}"""
COME_BACK = f"delete document.hasFocus; {BOX}.focus(); document.getElementById('elsewhere').remove()"
JAPANESE = (
    [("shizukana", "静かな"), ("kurai", "暗い"), ("akarui", "明るい"), ("furui", "古い"), ("tooi", "遠い")],
    [("umito", "海と"), ("morito", "森と"), ("machito", "町と"), ("yamato", "山と"), ("kawato", "川と")],
    [("aoi", "青い"), ("akai", "赤い"), ("shiroi", "白い"), ("tsumetai", "冷たい"), ("yasashii", "優しい")],
    [("soraga", "空が"), ("hikariga", "光が"), ("kagega", "影が"), ("kumoga", "雲が"), ("hanaga", "花が")],
    [("kodomonokorono", "子供の頃の"), ("kyonenno", "去年の"), ("furusatono", "故郷の")],
    [("natsuwo", "夏を"), ("yumewo", "夢を"), ("tabiwo", "旅を"), ("yuugurewo", "夕暮れを")],
    [("omoidasasemasu.", "思い出させます。"), ("kanjisasemasu.", "感じさせます。")],
)


def words_of(text: str) -> list[str]:
    return re.findall(r"\S+\s*", text)


def misspelt(word: str, rng: Random) -> str:
    place = rng.randrange(len(word))
    return word[:place] + rng.choice("aeiourstn".replace(word[place], "")) + word[place + 1 :]


def keyboard(text: str, rhythm: Rhythm, rng: Random, slower: float = 1) -> Steps:
    """A physical keyboard, with overlapping keys, Shift, and a slip now and then that is put right."""
    strokes, now = [], 0.0
    for character in text:
        for key in [rng.choice("aeiourstn"), "BKSP", character] if rng.random() < 0.03 else [character]:
            beat = next(rhythm)
            now += beat.since_last_press * slower
            if len(key) == 1 and key.isupper():
                strokes.append(Stroke("SHIFT", now, now + 120 + beat.held))
                now += 120
            strokes.append(Stroke(key, now, now + beat.held))
    return strike(strokes)


def through_android_keyboard(*commands: Command) -> Steps:
    """Chrome on Android wraps each edit in a key event with the code 229, whatever was touched."""
    key = {"key": "Unidentified", "windowsVirtualKeyCode": 229}
    for command in commands:
        yield from ((KEY_EVENT, key | {"type": "rawKeyDown"}), command, 0.002, (KEY_EVENT, key | {"type": "keyUp"}))


def thumb_pause(rhythm: Rhythm) -> float:
    return next(rhythm).since_last_press * THUMBS_ARE_SLOWER / 1000


def android(text: str, rhythm: Rhythm, rng: Random) -> Steps:
    """Gboard: a word is one composition that grows with each tap. A space or a suggestion commits it, corrected."""
    for word in text.split():
        tapped = misspelt(word, rng) if rng.random() < 0.15 else word
        taps = 3 if len(word) > 4 and rng.random() < 0.25 else len(word)
        for length in range(1, taps + 1):
            yield thumb_pause(rhythm)
            yield from through_android_keyboard(compose(tapped[:length]))
        yield thumb_pause(rhythm) + (rng.uniform(0.3, 0.9) if taps < len(word) else 0)
        yield from through_android_keyboard(insert(word), insert(" "))


def iphone(text: str, rhythm: Rhythm, rng: Random) -> Steps:
    """Safari: a real key goes down and up as the finger lifts. Autocorrect and predictions come with no key."""
    for word in text.split():
        is_predicted = len(word) > 4 and rng.random() < 0.25
        tapped = word[:2] if is_predicted else misspelt(word, rng) if rng.random() < 0.15 else word
        for character in tapped:
            yield thumb_pause(rhythm)
            yield from strike([Stroke(character, 0, rng.uniform(1, 8))])
        yield thumb_pause(rhythm)
        if is_predicted:
            yield from (rng.uniform(0.3, 0.9), select_last(len(tapped)), insert(word), insert(" "))
            continue
        if tapped != word:
            yield from correct_last(len(tapped), word)
        yield from strike([Stroke(" ", 0, rng.uniform(1, 8))])


def swipe(text: str, rhythm: Rhythm, rng: Random) -> Steps:
    """Gboard's glide typing: a whole word appears as a composition, which the next glide commits."""
    for word in text.split():
        yield 0.3 + sum(next(rhythm).since_last_press for _ in word) / 2000
        if rng.random() < 0.1:
            yield from through_android_keyboard(compose(misspelt(word, rng)))
            yield rng.uniform(0.8, 2)
        yield from through_android_keyboard(compose(word), insert(word), insert(" "))


def iphone_swipe(text: str, rhythm: Rhythm, rng: Random) -> Steps:
    """Slide to type: each word is one plain insertion, with no composition and no key."""
    for number, word in enumerate(text.split()):
        yield 0.3 + sum(next(rhythm).since_last_press for _ in word) / 2000
        yield from ([insert(" "), insert(word)] if number else [insert(word)])


def seconds_to_say(words: str, rng: Random) -> float:
    """About 150 words a minute."""
    return len(words) * 0.075 * rng.lognormvariate(0, 0.3)


def streaming_dictation(text: str, rhythm: Rhythm, rng: Random) -> Steps:
    """A phone's dictation: words show as they are heard, with no key, and each new guess replaces the phrase so far."""
    for phrase in batched(words_of(text), rng.randint(6, 14)):
        shown = ""
        yield rng.uniform(0.6, 2)
        for count, word in enumerate(phrase):
            guess = "".join(phrase[:count]) + (misspelt(word, rng) if rng.random() < 0.2 else word)
            yield from (seconds_to_say(word, rng), select_last(len(shown)), insert(guess))
            shown = guess
        yield from (rng.uniform(0.3, 0.8), select_last(len(shown)), insert("".join(phrase)))


def phrase_dictation(text: str, rhythm: Rhythm, rng: Random) -> Steps:
    """Desktop dictation: nothing shows until the speaker pauses, and then the phrase comes at once, with no key."""
    words = words_of(text)
    while words:
        length = rng.randint(4, 16)
        phrase, words = "".join(words[:length]), words[length:]
        yield from (seconds_to_say(phrase, rng) + rng.uniform(0.8, 2.5), insert(phrase))


def japanese_ime(text: str, rhythm: Rhythm, rng: Random) -> Steps:
    """Keys arrive as Process (229) while a reading is composed. Space converts it, and Enter commits it.

    It writes a Japanese sentence in place of the text. The reading shows in Latin letters, where an IME shows kana.
    """
    for reading, written in map(rng.choice, JAPANESE):
        edits = [(letter, compose(reading[: place + 1])) for place, letter in enumerate(reading)]
        for letter, edit in [*edits, (" ", compose(written)), ("\n", insert(written))]:
            key, beat = describe(letter) | ({"key": "Enter", "code": "Enter"} if letter == "\n" else {}), next(rhythm)
            yield max(0, beat.since_last_press - beat.held) / 1000 + (rng.uniform(0.2, 0.8) if letter == "\n" else 0)
            yield KEY_EVENT, key | {"type": "rawKeyDown", "key": "Process", "windowsVirtualKeyCode": 229}
            yield from (edit, beat.held / 1000, (KEY_EVENT, key | {"type": "keyUp"}))


def spelling_menu(text: str, rhythm: Rhythm, rng: Random) -> Steps:
    """Types, and replaces each misspelt word from the browser's spelling menu."""
    for word in text.split():
        typed = misspelt(word, rng) if len(word) > 3 and rng.random() < 0.25 else word
        yield from keyboard(typed, rhythm, rng)
        if typed != word:
            yield rng.uniform(1, 2.5)
            yield from correct_last(len(typed), word)
        yield from keyboard(" ", rhythm, rng)


def spelling_extension(text: str, rhythm: Rhythm, rng: Random) -> Steps:
    """Types it all. An extension then sets the whole corrected value, and sends an untrusted input event."""
    draft = " ".join(misspelt(word, rng) if rng.random() < 0.2 else word for word in text.split())
    yield from keyboard(draft, rhythm, rng)
    yield rng.uniform(1, 3)
    yield script(f"{BOX}.value = {json.dumps(text)}; {BOX}.dispatchEvent(new Event('input', {{ bubbles: true }}))")


def screen_reader(text: str, rhythm: Rhythm, rng: Random) -> Steps:
    """Keyboard only and slow. Goes back over words with the arrow keys, to hear them spelt."""
    for word in words_of(text):
        yield from keyboard(word, rhythm, rng, slower=1.5)
        if rng.random() < 0.3:
            for key in ["ARW_LEFT"] * len(word) + ["ARW_RIGHT"] * len(word):
                yield rng.uniform(0.1, 0.35)
                yield from strike([Stroke(key, 0, next(rhythm).held)])


def eye_gaze(text: str, rhythm: Rhythm, rng: Random) -> Steps:
    """An on-screen keyboard: a key fires after a fixed dwell and is not held. A predicted word comes as a burst."""
    dwell = rng.uniform(0.4, 0.7)
    for word in words_of(text):
        looked_at = 3 if len(word) > 4 and rng.random() < 0.5 else len(word)
        for place, character in enumerate(word):
            yield dwell + rng.lognormvariate(-1.6, 0.5) if place <= looked_at else 0.002
            yield from strike([Stroke(character, 0, 1)])


def window_switcher(text: str, rhythm: Rhythm, rng: Random) -> Steps:
    """Types, but in most answers is away in another window for a while, before or in the middle of writing."""
    place = rng.choice([0, rng.randrange(len(text))])
    yield from keyboard(text[:place], rhythm, rng)
    if rng.random() < 0.7:
        yield from (script(LEAVE), rng.uniform(3, 25), script(COME_BACK))
        yield rng.uniform(0.5, 2)
    yield from keyboard(text[place:], rhythm, rng)


SIMULATED: dict[str, tuple[Callable[[str, Rhythm, Random], Steps], Device]] = {
    "eye-gaze keyboard": (eye_gaze, COMPUTER),
    "screen reader": (screen_reader, KEYBOARD_ONLY),
    "Android keyboard": (android, ANDROID),
    "iPhone keyboard": (iphone, IPHONE),
    "Android swipe": (swipe, ANDROID),
    "iPhone swipe": (iphone_swipe, IPHONE),
    "streaming dictation": (streaming_dictation, IPHONE),
    "dictation by phrases": (phrase_dictation, COMPUTER),
    "Japanese IME": (japanese_ime, COMPUTER),
    "spelling menu": (spelling_menu, COMPUTER),
    "spelling extension": (spelling_extension, COMPUTER),
    "window switcher": (window_switcher, COMPUTER),
}
