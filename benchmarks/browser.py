"""The installed browsers, by WebDriver, for the page's tests and benchmark. None is downloaded."""

import contextlib
import os
import shutil
import subprocess
from collections.abc import Iterator

from selenium import webdriver
from selenium.webdriver.remote.webdriver import WebDriver

# Each browser's driver first.
PROGRAMS = {
    "chromium": ("chromedriver",),
    "firefox": ("geckodriver", "firefox"),
    "webkit": ("WebKitWebDriver", "Xvfb"),
}

_CHROMIUM_FLAGS = (
    "--headless",
    "--disable-gpu",
    # Left to itself, the browser calls its maker's servers.
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    *["--no-sandbox"] * (os.geteuid() == 0),  # root cannot start it otherwise
)
_UNTIL_HEIGHT = """return (async () => {
  do await new Promise(requestAnimationFrame); while (innerHeight !== arguments[0]);
})()"""


def lacking(browser: str) -> str:
    """What a browser needs and the PATH has not, as a sentence, or nothing."""
    missing = [program for program in PROGRAMS[browser] if not shutil.which(program)]
    return f"{browser} needs {' and '.join(missing)}, which .ci/run installs" if missing else ""


@contextlib.contextmanager
def started(browser: str) -> Iterator[WebDriver]:
    if problem := lacking(browser):
        raise RuntimeError(problem)
    path = shutil.which(PROGRAMS[browser][0])
    with contextlib.ExitStack() as stack:
        driver: WebDriver
        if browser == "chromium":
            flags = webdriver.ChromeOptions()
            flags.arguments.extend(_CHROMIUM_FLAGS)
            driver = webdriver.Chrome(flags, webdriver.ChromeService(path))
        elif browser == "firefox":
            options = webdriver.FirefoxOptions()
            options.add_argument("-headless")
            options.enable_bidi = True  # for a viewport that is narrower than any window
            driver = webdriver.Firefox(options, webdriver.FirefoxService(path))
        else:
            screen = os.environ | {"DISPLAY": stack.enter_context(_virtual_screen())}
            driver = webdriver.WebKitGTK(service=webdriver.WebKitGTKService(path, env=screen))
        yield stack.enter_context(driver)


def resize(driver: WebDriver, width: int, height: int, scale: float = 1) -> None:
    """Set the viewport. WebKit has only a window, which goes no narrower than its toolbar."""
    size = {"width": width, "height": height}
    if isinstance(driver, webdriver.Chrome):
        phone = {"deviceScaleFactor": scale, "mobile": min(width, height) < 500}
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size | phone)
    elif isinstance(driver, webdriver.Firefox):
        driver.browsing_context.set_viewport(context=driver.current_window_handle, viewport=size)
    else:
        toolbar = driver.execute_script("return outerHeight - innerHeight")
        driver.set_window_size(width, height + toolbar)
        driver.execute_script(_UNTIL_HEIGHT, height)


def touch(driver: WebDriver, *path: tuple[float, float], pointer: str = "touch") -> None:
    """Put a finger down at the first point, and lift it at the last. WebKit takes it as a mouse.

    A busy machine can stretch a finger's tap into a long press. A "mouse" has none.
    """
    first, *rest = [{"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in path]
    actions = [
        first | {"duration": 0},
        {"type": "pointerDown", "button": 0},
        *(move | {"duration": 50} for move in rest),
        {"type": "pointerUp", "button": 0},
    ]
    finger = {"type": "pointer", "id": pointer, "parameters": {"pointerType": pointer}}
    driver.execute("actions", {"actions": [finger | {"actions": actions}]})


@contextlib.contextmanager
def _virtual_screen() -> Iterator[str]:
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x1024x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()
