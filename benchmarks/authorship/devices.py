"""What a writer takes part with."""

from typing import Any, Literal, NamedTuple

from tests.support.browser import LAPTOP, PHONE

# Chromium's own would say "HeadlessChrome", which gives everybody away.
CHROME = "Mozilla/5.0 ({}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 {}Safari/537.36"
SAFARI = (
    "Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) "
    "Version/26.0 Mobile/15E148 Safari/604.1"
)
HIDE_WEBDRIVER = "--disable-blink-features=AutomationControlled"
TOUCH_SCREEN = {"viewport": PHONE, "has_touch": True, "is_mobile": True}


class Device(NamedTuple):
    context: dict[str, Any]  # for Playwright's new_context
    presses_by: Literal["mouse", "touch", "keyboard"] = "mouse"
    switches: tuple[str, ...] = (HIDE_WEBDRIVER,)  # Chromium's

    def sparing_frames(self) -> Device:
        """Events, timers and layout go on as usual, at about half the cost. Playwright's own clicks need frames."""
        if self.presses_by == "touch":  # A tap waits for one too.
            return self
        return self._replace(switches=(*self.switches, "--enable-begin-frame-control"))


COMPUTER = Device({"viewport": LAPTOP, "user_agent": CHROME.format("X11; Linux x86_64", "")})
KEYBOARD_ONLY = COMPUTER._replace(presses_by="keyboard")
ANDROID = Device(TOUCH_SCREEN | {"user_agent": CHROME.format("Linux; Android 10; K", "Mobile ")}, "touch")
IPHONE = Device(TOUCH_SCREEN | {"user_agent": SAFARI}, "touch")
UNDISGUISED = Device({"viewport": LAPTOP}, switches=())
