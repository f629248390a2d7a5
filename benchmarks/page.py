"""A task page from a cold cache at 1.6 Mbit/s and 150 ms: its weight, and the time until all 25 pictures show."""

import argparse
import time
from collections import Counter
from statistics import median

from playwright.sync_api import sync_playwright

from tests.support.browser import join, launch

SLOW = {"offline": False, "latency": 150, "downloadThroughput": 200_000, "uploadThroughput": 94_000}
USABLE = """() => document.querySelector("[data-step]") &&
    [...document.querySelectorAll(".anchor img, .tile img")].every((image) => image.complete && image.naturalWidth)"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("link", help="Of a contrastive study on a server on this machine. Use a throwaway one.")
    parser.add_argument("--tasks", type=int, default=8)
    options = parser.parse_args()
    seconds, weights = [], []
    with sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport={"width": 1440, "height": 1100})
        join(page, options.link)
        devtools, finished = page.context.new_cdp_session(page), []
        devtools.send("Network.enable")
        page.on("requestfinished", lambda request: finished.append(request))
        for _ in range(options.tasks):
            page.goto("about:blank")
            devtools.send("Network.clearBrowserCache")
            devtools.send("Network.emulateNetworkConditions", SLOW)
            finished.clear()
            started = time.perf_counter()
            page.goto(options.link, wait_until="commit")
            page.wait_for_function(USABLE, polling=20)
            seconds.append(time.perf_counter() - started)
            page.wait_for_load_state("networkidle")
            weights.append(Counter[bool]())
            for request in finished:
                weights[-1]["/pictures/" in request.url] += request.sizes()["responseBodySize"]
            devtools.send("Network.emulateNetworkConditions", SLOW | {"latency": 0, "downloadThroughput": -1})
            page.click(".skip summary")
            with page.expect_navigation():
                page.click("[value=not-loaded]")
    own, pictures = (median(weight[kind] for weight in weights) / 1000 for kind in (False, True))
    print(
        f"Usable after {median(seconds):.2f} s (slowest {max(seconds):.2f} s); own assets {own:.1f} KB, "
        f"pictures {pictures:.0f} KB"
    )


if __name__ == "__main__":
    main()
