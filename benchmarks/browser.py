"""What a user waits for in the browser, with the default settings.

    python -m benchmarks.browser [SIZE ...]

It is set beside a minimal Dash page that redraws one chart from one callback. Each time runs from a click to
the first frame in which its outcome is painted. Nothing that is timed has been worked out before.
"""

import argparse
import logging
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from dash import Dash, Input, Output, dcc, html
from playwright.sync_api import Page, sync_playwright
from waitress.server import create_server

from benchmarks.cases import SIZES, case
from benchmarks.timing import duration, print_head, print_row

# Resolves with the time from the next click or change until the condition holds and a frame is painted.
STOPWATCH = """condition => {
    window.elapsed = new Promise((resolve, reject) => {
        setTimeout(reject, 90000, condition);
        const holds = Function(`return ${condition}`);
        let start;
        const stop = () => resolve(performance.now() - start);
        const look = () => holds() ? setTimeout(stop) : requestAnimationFrame(look);
        const begin = () => { start ??= performance.now(); requestAnimationFrame(look); };
        for (const type of ["click", "change"]) addEventListener(type, begin, {once: true, capture: true});
    });
}"""
CELLS = "document.querySelectorAll('#voronoi-card .js-fill').length"
LARGEST_RESPONSE = 2_000_000  # bytes
# A page's link, and what shows that it has its answer.
PAGES = {
    "Factors": "#factors-answer h2",
    "Blocks": "#blocks-heatmap-card .heatmaplayer image",
    "Implications": "#implications-answer h2",
    "Compare": "#pair-answer h2",
    "Teams": "#teams-answer h2",
}


def painted(page: Page, act: Callable[[], Any], condition: str) -> float:
    page.wait_for_timeout(700)
    page.evaluate(STOPWATCH, condition)
    act()
    return float(page.evaluate("window.elapsed"))


def minimal_redraw(page: Page) -> float:
    app = Dash()
    app.layout = html.Div([html.Button("Again", id="again", n_clicks=0), dcc.Graph(id="chart")])

    @app.callback(Output("chart", "figure"), Input("again", "n_clicks"))
    def redraw(clicks: int) -> dict[str, Any]:
        across, up = np.random.default_rng(clicks).normal(size=(2, 300 + clicks)).tolist()
        return {"data": [{"x": across, "y": up, "mode": "markers"}]}

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(app.server, host="127.0.0.1", port=0)
    threading.Thread(target=server.run, daemon=True).start()
    page.goto(f"http://127.0.0.1:{server.effective_port}")
    page.wait_for_selector(".point")
    points = "document.querySelectorAll('.point').length"
    return statistics.median(
        painted(page, partial(page.click, "#again"), f"{points} == {300 + n}") for n in range(1, 8)
    )


@contextmanager
def dashboard(folder: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "cohortlens", "--no-browser", "--port", "0"]
    environment = os.environ | {"COHORTLENS_DATA_DIR": str(folder / "data")}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield next(found[0] for line in process.stdout or () if (found := re.search(r"http://\S+", line)))
        finally:
            process.terminate()


def shows(selector: str) -> str:
    return f"document.querySelector({selector!r})"


def settle(page: Page) -> None:
    page.wait_for_selector("#job-busy", state="hidden")
    page.wait_for_timeout(300)


def class_times(page: Page, link: str, file: Path) -> dict[str, float]:
    """In milliseconds."""
    page.goto(link)
    page.wait_for_function("() => window.Plotly")
    drop = partial(page.set_input_files, "#file-picker", file)
    times = {"File to first finding": painted(page, drop, shows(".findings .js-plotly-plot .trace"))}
    page.wait_for_selector("#overview-downloads")
    page.locator("nav a", has_text="Clusters").click()
    page.wait_for_selector("#silhouette-card .point")

    shown = page.evaluate(CELLS)
    picks = [k for k in range(2, 9) if k > 2 or shown != 2]
    buttons = page.locator(".k-picker button")
    times["Another k: the map"] = statistics.median(
        painted(page, buttons.nth(k - 1).click, f"{CELLS} == {k}") for k in picks
    )
    times["Another k: the cards"] = statistics.median(
        painted(page, buttons.nth(k - 1).click, f"document.querySelectorAll('.cluster').length == {k}")
        for k in (2, 3, 4)
    )
    # A wider range is a new analysis. The field's own pause for typing ends when it is left.
    end = page.get_by_label("Numbers of clusters: to")
    end.fill("9")
    page.wait_for_selector(".k-picker button:nth-child(9)")
    settle(page)
    for method in ("k-means", "Gaussian mixture", "Hierarchical", "Spectral"):
        page.click("#method")
        page.wait_for_timeout(200)
        page.evaluate("document.querySelector('#clusters-results').dataset.old = true")
        choose = page.get_by_role("option", name=re.compile(f"^{method}")).click
        fresh = "#clusters-results:not([data-old])"
        times[f"{method}, with its verdict"] = painted(
            page, choose, shows(f"{fresh} #silhouette-card .point")
        )
        settle(page)
    for name, selector in PAGES.items():
        leave = "document.querySelector('nav [aria-current] small').textContent"
        times[name] = painted(
            page, page.locator("nav a", has_text=name).click, f"{leave} == {name!r} && {shows(selector)}"
        )
        settle(page)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=SIZES)
    sizes, weights = parser.parse_args().sizes, [0]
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
        minimal = minimal_redraw(page)
        page.on(
            "response",
            lambda response: (
                "_dash-update" in response.url
                and weights.append(int(response.headers.get("content-length", 0)))
            ),
        )
        columns = []
        for size in sizes:
            case("kmeans", size, seed=int(time.time()))[0].to_csv(file := Path(name) / f"{size}.csv")
            columns.append(class_times(page, link, file))
    print(f"A minimal Dash page redraws its chart in {minimal:.0f} ms.")
    print(f"The largest answer to a callback has {max(weights) / 1e6:.1f} MB.")
    print_head("From the click to", *(size.replace("x", " x ") for size in sizes))
    for step in columns[0]:
        print_row(step, *(duration(times[step] / 1000) for times in columns))
    sys.exit(max(weights) > LARGEST_RESPONSE)


if __name__ == "__main__":
    main()
