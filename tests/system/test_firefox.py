"""The task in Firefox, whose history, undo and restoring of forms differ from Chromium's."""

import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.conftest import require

FIRST, SECOND = "The heavy clouds press down on everything", "That lone tree looks ready to fall"


@pytest.fixture
def firefox():
    program, driver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    require(program and driver, "Firefox with geckodriver")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("-headless")
    options.set_preference("network.proxy.type", 0)
    options.set_preference("network.dns.disabled", True)  # keeps it to loopback
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        browser.set_window_size(1366, 768)
        yield browser


def test_a_task_with_back_reload_a_double_click_and_a_second_tab(site, firefox):
    link = site.seed().study("--tasks-per-visit", 2)
    site.serve()

    def shown(selector):
        find = "const found = document.querySelector(arguments[0]); return found?.checkVisibility() && found"
        return WebDriverWait(firefox, 20, 0.05).until(lambda _: firefox.execute_script(find, selector))

    def click(selector):
        ActionChains(firefox).pause(0.65).perform()
        shown(selector).click()

    firefox.get(link)
    click("button.primary")
    click(".samples ~ form button")
    ActionChains(firefox).double_click(shown("[data-step] .tile:nth-child(17) label")).perform()
    assert firefox.find_elements("css selector", "[name=emotion]:checked") == []
    click(".emotions label")
    shown("#utterance").send_keys(FIRST, Keys.CONTROL, "axv")
    click(".chosen a")
    shown(".viewer")
    for part in ('.task[data-step="2"]:not(:has(+ [open]))', ".grid"):
        firefox.back()
        shown(part)
    click(".onward")
    firefox.refresh()
    assert shown("#utterance").get_property("value") == FIRST

    first_tab = firefox.current_window_handle
    firefox.switch_to.new_window("tab")
    firefox.get(link)
    shown("#utterance").send_keys(Keys.CONTROL, "a")
    shown("#utterance").send_keys(SECOND)
    second_tab = firefox.current_window_handle
    firefox.switch_to.window(first_tab)
    shown("#utterance").send_keys(Keys.CONTROL, Keys.ENTER)
    assert SECOND in shown(".unsent").text
    assert site.query("SELECT position, pasted FROM collector_assignment WHERE status = 'answered'") == [(17, 0)]
    firefox.switch_to.window(second_tab)
    click("#send")
    assert FIRST in shown(".saved").text
    click("#notice .primary")
    click("[data-step='1'] [for=none]")
    click("#send")
    shown(".all-saved")
    assert [row["utterance"] for row in site.exported()] == [SECOND]
