"""Latency of every tab of every page in Chromium, from a key press that changes the selection to the rerendered page.

python -m bench.pages [SIZE...] [PAGE...]
"""

import sys
import time
from itertools import count
from statistics import median

from bench.timing import print_limit_check
from bench.workspaces import SIZES, get_populated_workspace
from tests.support.browser import BrowserSession, launch_chromium, serve_workspace

PAGES = ("", "compare", "segments", "edits", "diversity", "terms", "translationese", "translatability",
         "ratings", "agreement", "metrics")  # fmt: skip
READY_SELECTORS = {"compare": "canvas", "segments": ".card", "agreement": ".answer, .box"}
WARMUP_SECONDS = 30
LATENCY_LIMITS_SECONDS = {"sample": (0.3, 1), "wmt23": (0.3, 1), "tenfold": (1, 3), "million": (1, 3)}
# Every selection excludes the shortest segments, so none uses the fast path for an unfiltered test set.
MIN_WORDS = 6

# Creates a promise that resolves with the seconds from the next input event to the first frame after the script run.
RERENDER_TIMER_SCRIPT = """() => { window.rerenderSeconds = new Promise(resolve => {
    const app = document.querySelector('[data-test-script-state]');
    let start;
    for (const eventType of ['keydown', 'pointerdown'])
        addEventListener(eventType, () => start = performance.now(), {once: true, capture: true});
    new MutationObserver((_, observer) => {
        if (app.dataset.testScriptState !== 'notRunning') return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - start) / 1000)));
    }).observe(app, {attributeFilter: ['data-test-script-state']});
}) }"""


def measure_rerender(browser_session, trigger_input):
    browser_session.page.evaluate(RERENDER_TIMER_SCRIPT)
    trigger_input()
    seconds = browser_session.page.evaluate("window.rerenderSeconds")
    browser_session.wait_until_idle()
    return seconds


def measure_page_tabs(browser_session, size, page, max_word_counts):
    """Yield each tab's name, the seconds to open it for the first time, and the median seconds of three selection
    changes.
    """
    browser_session.open(page, testset=size, min_words=MIN_WORDS)
    tabs = browser_session.main.locator(".st-key-url-tab button")
    max_words_input = browser_session.page.get_by_test_id("stSidebar").get_by_label("to", exact=True)
    for tab_index, name in enumerate(tabs.all_inner_texts() or [""]):
        first_open_seconds = measure_rerender(browser_session, tabs.nth(tab_index).click) if tab_index else None
        durations = []
        for _ in range(3):
            max_words_input.fill(str(next(max_word_counts)))
            durations.append(measure_rerender(browser_session, lambda: browser_session.page.keyboard.press("Enter")))
        yield f"{page or 'overview'} {name}", first_open_seconds, median(durations)


def measure_initial_load(browser, address, size, page):
    """Return the seconds until a new browser context renders the first chart of `page`, or its first table or text if
    it has no chart.
    """
    browser_session = BrowserSession(browser, address)
    browser_session.page.goto(f"{address}/{page}?testset={size}&min_words=2")
    browser_session.main.locator(READY_SELECTORS.get(page, ".marks .role-mark path")).first.wait_for()
    seconds = browser_session.page.evaluate("performance.now() / 1000")
    browser_session.context.close()
    return seconds


def main(arguments=()):
    for size in [size for size in SIZES if size in arguments] or SIZES:
        with serve_workspace(get_populated_workspace(size)) as address, launch_chromium() as browser:
            time.sleep(WARMUP_SECONDS)  # let the server warm up before the first page request
            pages = [page for page in PAGES if (page or "overview") in arguments] or PAGES
            load_durations = [measure_initial_load(browser, address, size, page) for page in pages]
            print(
                f"  {size}: links", *(f"{p or 'overview'} {s:.2f}" for p, s in zip(pages, load_durations, strict=True))
            )
            browser_session, durations, first_open_durations = BrowserSession(browser, address), [], []
            max_word_counts = (
                count(100) if size in ("wmt23", "tenfold") else count(24)
            )  # unique bounds prevent cache hits
            for page in pages:
                for name, first_open_seconds, seconds in measure_page_tabs(
                    browser_session, size, page, max_word_counts
                ):
                    first_open_note = f"  (first opened in {first_open_seconds:.2f} s)" if first_open_seconds else ""
                    print(f"  {size}: {name:<44} {seconds:6.2f} s{first_open_note}", flush=True)
                    durations.append(seconds)
                    first_open_durations.append(first_open_seconds or 0)
            browser_session.context.close()
            print_limit_check(
                f"Click to redrawn page, {size}, median", median(durations), LATENCY_LIMITS_SECONDS[size][0], "s"
            )
            print_limit_check(
                f"Click to redrawn page, {size}, worst", max(durations), LATENCY_LIMITS_SECONDS[size][1], "s"
            )
            print_limit_check(
                f"First opening of a tab, {size}, worst",
                max(first_open_durations),
                LATENCY_LIMITS_SECONDS[size][1],
                "s",
            )
            print_limit_check(f"Shared link to chart drawn, {size}, median", median(load_durations), 2.5, "s")
            print_limit_check(f"Shared link to chart drawn, {size}, worst", max(load_durations), 2.5, "s")


if __name__ == "__main__":
    main(sys.argv[1:])
