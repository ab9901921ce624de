"""A browser's tab with the page in it, used as a player would. web/probe.js is its other half."""

import json
from urllib.parse import parse_qsl

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

from benchmarks.browser import resize, touch

ENTER = Keys.ENTER


def percent(win):
    return f"{100 * win:.2f}%"


class Tab:
    def __init__(self, driver):
        self.driver, self._first = driver, driver.current_window_handle

    def run(self, body, *arguments):
        """Run a function's body with `args`, once the page is at rest and if it had no fault."""
        # As text, which crosses to the browser many times faster than objects do.
        script = f"""return (async (args) => {{
          await probe.settled();
          const value = await (async () => {{ {body} }})();
          return JSON.stringify([value ?? null, probe.faults]);
        }})(JSON.parse(arguments[0]))"""
        value, faults = json.loads(self.driver.execute_script(script, json.dumps(arguments)))
        assert not faults
        return value

    def open(self, url):
        """As a new document, the way that a link from elsewhere opens."""
        self.driver.get("about:blank")
        self.driver.get(url)
        return self

    def open_another(self, url):
        """In a second tab, which is then the one in use."""
        self.driver.switch_to.new_window("tab")
        self.driver.get(url)

    def switch(self):
        """To the other of two tabs."""
        (other,) = set(self.driver.window_handles) - {self.driver.current_window_handle}
        self.driver.switch_to.window(other)

    def close_others(self):
        for other in set(self.driver.window_handles) - {self._first}:
            self.driver.switch_to.window(other)
            self.driver.close()
        self.driver.switch_to.window(self._first)

    def forget(self):
        """As another device would have the page."""
        self.run("localStorage.clear(); sessionStorage.clear()")

    def follow(self, address):
        """As an address that is pasted into the open page."""
        self.run("location.hash = args[0]", address)

    def reload(self):
        self.run("")
        self.driver.refresh()

    def back(self):
        self.run("""const moved = new Promise((done) => addEventListener("hashchange", done));
            history.back(); await moved""")

    def resize(self, width, height):
        resize(self.driver, width, height)

    def aim(self, name):
        return self.run("return probe.aim(probe.named('button, a, summary', args[0]))", name)

    def touch(self, point, after_ms=0):
        self.run("probe.clicksDue++; probe.now += args[0]", after_ms)
        touch(self.driver, point, pointer="mouse")

    def tap(self, *names):
        """Each button or link whose name starts so."""
        for name in names:
            aim = "const point = probe.aim(probe.named('button, a, summary', args[0]));"
            point = self.run(f"{aim} probe.clicksDue++; return point", name)
            touch(self.driver, point, pointer="mouse")

    def roll(self, faces):
        self.tap(*(f"Rolled a {face}" for face in faces))

    def press(self, *keys):
        self.run("")
        ActionChains(self.driver).send_keys(*keys).perform()

    def fill(self, label, *keys):
        self.run(
            "const field = probe.named('input', args[0]); field.focus(); field.select()", label
        )
        ActionChains(self.driver).send_keys(*keys).perform()

    def choose(self, label, option):
        self.run("")
        field = self.driver.execute_script("return probe.named('select', arguments[0])", label)
        Select(field).select_by_visible_text(option)

    def wait_out_the_pause(self):
        """Let the computer make one move."""
        self.run("probe.pause()")

    def texts(self, selector):
        every = "[...document.querySelectorAll(args[0])].filter((e) => e.getClientRects().length)"
        found = self.run(f"return {every}.map((e) => e.innerText ?? '')", selector)
        return [" ".join(text.split()) for text in found]

    def text(self, selector):
        return " ".join(self.texts(selector))

    def names(self, selector):
        return self.run("return probe.all(args[0]).map(probe.name)", selector)

    def screen(self):
        """All that the view says, with its dice and the state of its buttons."""
        state = "(e) => [probe.name(e), e.getAttribute('aria-disabled'), e.ariaPressed]"
        return self.run(f"""const view = document.querySelector("section:not([hidden])");
          return [
            location.hash,
            view.innerText,
            [...view.querySelectorAll("button")].map({state})]""")

    @property
    def address(self):
        return self.run("return location.hash")

    @property
    def fields(self):
        return dict(parse_qsl(self.address.partition("?")[2]))

    @property
    def chance(self):
        return self.text(".headline strong")

    @property
    def news(self):
        return self.text("#advise-news, #play-news")

    @property
    def scores(self):
        return self.texts(".player strong")

    @property
    def notice(self):
        return self.text("#notice")
