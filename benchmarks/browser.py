"""What a user waits for in the browser, with the default settings.

    python -m benchmarks.browser [--seed N] [SIZE ...]

Each time runs from a click to the first frame in which its outcome is painted. In brackets is the time with a
tenth of blanks. The Overview has run what it shows before the other pages open, as it has for a teacher.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from playwright.sync_api import Locator, Page, sync_playwright

from benchmarks.cases import SIZES, case, spelt
from benchmarks.stopwatch import minimal_redraw, painted
from benchmarks.timing import duration, print_head, print_row
from core.registry import CLUSTERINGS, METHODS

type Times = Iterator[tuple[str, float]]

LARGEST_RESPONSE = 2_000_000  # bytes
# At 300 x 30, as multiples of the minimal page's time, by the start of a row's name.
TARGETS = {"Another": 1.5, "Drawn": 3, "Verdict": 8}
# A page's link, and what shows that it has its answer.
PAGES = {
    "Data": "#table .ag-row[row-id]",
    "Teams": "#teams-answer h2",
    "Compare": "#pair-answer h2",
    "Blocks": "#reteach-answer h2",
    "Factors": "#factors-answer h2",
}
DOWNLOAD = "$('#download-csv')?.getAttribute('href')"


@contextmanager
def dashboard(folder: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "cohortlens", "--no-browser", "--port", "0"]
    environment = os.environ | {"COHORTLENS_DATA_DIR": str(folder / "data")}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield next(found[0] for line in process.stdout or () if (found := re.search(r"http://\S+", line)))
        finally:
            process.terminate()


def upload(page: Page, link: str, file: Path) -> float:
    page.goto(link)
    page.wait_for_function("() => window.Plotly && document.querySelector('#drop-zone')")
    drop = partial(page.set_input_files, "#file-picker", file)
    [seconds] = painted(page, drop, "$('.finding .js-plotly-plot .trace')")
    page.wait_for_selector("#overview-downloads")
    return seconds


def follow(page: Page, link: Locator, ready: str) -> float:
    page.evaluate("document.querySelector('#page .page').dataset.old = true")
    [seconds] = painted(page, link.click, f"!$('[data-old]') && $({ready!r})")
    page.wait_for_selector("#job-busy", state="hidden")
    return seconds


def open_page(page: Page, name: str, ready: str) -> float:
    return follow(page, page.locator("nav a").filter(has=page.get_by_text(name, exact=True)), ready)


def choose_method(page: Page, name: str, *more: str) -> list[float]:
    """Until its result is drawn, and until each further condition holds too."""
    before = page.locator("#download-csv").get_attribute("href") or ""
    page.click("#method")
    drawn = f"{DOWNLOAD}?.startsWith({before.rsplit('/', 1)[0]!r}) === false"
    option = page.get_by_role("option", name=METHODS[name].title, exact=True)
    seconds = painted(page, option.click, drawn, *(f"{drawn} && {each}" for each in more))
    page.wait_for_selector("#job-busy", state="hidden")
    return seconds


def another(page: Page, picker: Locator, shown: str) -> float:
    """The median over a picker's buttons. `shown` is what the page then shows k of."""
    picker.wait_for()
    ks = picker.locator("button[aria-pressed=false]").all_inner_texts()[:5]
    buttons = {k: picker.get_by_role("button", name=k, exact=True) for k in ks}
    return statistics.median(painted(page, each.click, f"{shown} == {k}")[0] for k, each in buttons.items())


def moved(page: Page, handle: str, drawing: str) -> float:
    """A cut, by the arrow keys. `drawing` is something of the picture that moves with it."""
    page.locator(handle).focus()
    times = []
    for key in ("ArrowLeft", "ArrowRight") * 2:
        before = page.evaluate(
            f"() => {{ const $ = each => document.querySelector(each); return {drawing} }}"
        )
        times += painted(page, partial(page.keyboard.press, key), f"{drawing} != {before!r}")
    return statistics.median(times)


def clusters_times(page: Page) -> Times:
    yield "Clusters", open_page(page, "Clusters", "#voronoi-card .point")
    cells = "all('.cluster').length == all('#voronoi-card .js-fill').length && all('.cluster').length"
    yield "Another k: map and cards", another(page, page.locator(".k-picker"), cells)
    for method in CLUSTERINGS:
        if method.name in ("auto", "sequences"):
            continue
        drawn, verdict = choose_method(
            page, method.name, "!/not been compared/.test($('.answer').textContent)"
        )
        yield f"Drawn: `{method.name}`", drawn
        yield f"Verdict: `{method.name}`", verdict
        for tree in ("student", "item") * (method.name == "hierarchical"):
            cut = f"$('#{tree}-tree-card .shapelayer path')?.getAttribute('d')"
            page.locator(f"#{tree}-tree-card .plot").scroll_into_view_if_needed()
            page.wait_for_selector(f"#{tree}-tree-card .shapelayer path", state="attached")
            yield f"Another cut: {tree}s", moved(page, f"#{tree}-tree-cut", cut)


def other_times(page: Page) -> Times:
    for name, ready in PAGES.items():
        yield name, open_page(page, name, ready)
        if name == "Compare":
            link = page.get_by_role("link", name="Guided clustering")
            yield "`guided`", follow(page, link, "#compare-answer h2")
        if name == "Blocks":
            groups = page.get_by_role("group", name="Groups shown")
            yield "Another k: blocks", another(page, groups, "all('#blocks-groups li').length")
    names = "all('#factor-list li').length"
    yield "Another k: factors", another(page, page.locator(".k-picker"), names)
    yield "`cfa`", follow(page, page.get_by_role("link", name="Test as a model"), "#factors-answer h2")
    for name in ("items", "epca"):
        yield f"`{name}`", choose_method(page, name)[0]


def quiz_times(page: Page) -> Times:
    """On right/wrong items."""
    yield "Implications", open_page(page, "Implications", "#implications-graph .sentence")
    times = []
    for box in page.locator("[aria-label^='Use threshold']:checked").all()[:0:-1]:
        if (keys := page.locator("#implications-graph .key").count()) > 1:
            times += painted(page, box.click, f"all('#implications-graph .key').length != {keys}")
    if times:  # a small class may have no rule to draw
        yield "Another threshold", statistics.median(times)
    cut = "$('#implications-cohesion .cut')?.getAttribute('d')"
    yield "Another cut: implications", moved(page, "#implications-cohesion .cutter input", cut)
    open_page(page, "Factors", PAGES["Factors"])
    yield "`lcfa`", choose_method(page, "lcfa")[0]


def journey(page: Page, link: str, folder: Path, size: str, seed: int, blanks: float) -> Times:
    def file_for(method: str) -> Path:
        case(method, size, seed, blanks)[0].to_csv(file := folder / f"{method}-{size}.csv")
        return file

    yield "File to first finding", upload(page, link, file_for("guided"))
    yield from clusters_times(page)
    yield from other_times(page)
    upload(page, link, file_for("sia"))
    yield from quiz_times(page)
    if not blanks:
        yield "A log to its first finding (`sequences`)", upload(page, link, file_for("sequences"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=SIZES)
    parser.add_argument("--seed", type=int, default=int(time.time()))
    flags, weights = parser.parse_args(), [0]
    times: dict[str, dict[tuple[str, float], float]] = {}
    with (
        tempfile.TemporaryDirectory() as name,
        dashboard(Path(name)) as link,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 800}, bypass_csp=True)
        page.set_default_timeout(180_000)
        page.goto(link)
        page.wait_for_selector("#drop-zone")
        page.wait_for_selector("#warming", state="hidden")
        page.wait_for_timeout(6000)  # the other methods' kernels load meanwhile
        minimal = minimal_redraw(page)
        print(f"A minimal Dash page redraws its chart in {duration(minimal)}.")
        page.on(
            "response",
            lambda response: (
                "_dash-update" in response.url
                and weights.append(int(response.headers.get("content-length", 0)))
            ),
        )
        for size in flags.sizes:
            for blanks in (0, 0.1):
                for step, seconds in journey(page, link, Path(name), size, flags.seed, blanks):
                    times.setdefault(step, {})[size, blanks] = seconds
                    print(size, "with blanks" * bool(blanks), step, duration(seconds), file=sys.stderr)
    print(f"The largest answer to a callback has {max(weights) / 1e6:.1f} MB.")
    print_head("From the click to", *map(spelt, flags.sizes))
    missed = ["the size of an answer"] * (max(weights) > LARGEST_RESPONSE)
    for step, own in times.items():
        whole = {size: duration(seconds) for (size, blanks), seconds in own.items() if not blanks}
        blanked = {size: f" ({duration(seconds)})" for (size, blanks), seconds in own.items() if blanks}
        print_row(step, *(whole.get(size, "") + blanked.get(size, "") for size in flags.sizes))
        most = next((most for start, most in TARGETS.items() if step.startswith(start)), None)
        if most and (ratio := own.get(("300x30", 0), 0) / minimal) > most:
            missed.append(f"{step} ({ratio:.1f} times the minimal page)")
    print(*(f"\nShort: {each}" for each in missed))
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
