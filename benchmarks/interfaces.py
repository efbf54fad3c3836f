"""What a user waits for on the command line and in the browser, with the default settings.

    python -m benchmarks.interfaces [SIZE ...]

The command is set beside a script that does the bare sweep with pandas and scikit-learn. The browser is
set beside a minimal Dash page that redraws one chart from one callback. Browser times run from the event
to the first frame after the map of the class has been redrawn.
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
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from dash import Dash, Input, Output, dcc, html
from playwright.sync_api import Page, sync_playwright
from waitress.server import create_server

from benchmarks.timing import median_seconds, simulated_marks

PEER_SCRIPT = """
import sys, pandas, sklearn.cluster
marks = pandas.read_csv(sys.argv[1], index_col=0)
for k in range(1, 9):
    sklearn.cluster.KMeans(k, n_init=20).fit((marks - marks.mean()) / marks.std())
"""
# Resolves with the time from the next click or change until the condition holds and a frame is painted.
STOPWATCH = """condition => {
    window.elapsed = new Promise(resolve => {
        const holds = Function(`return ${condition}`);
        let start;
        const stop = () => resolve(performance.now() - start);
        const look = () => holds() ? setTimeout(stop) : requestAnimationFrame(look);
        const begin = () => { start ??= performance.now(); requestAnimationFrame(look); };
        for (const type of ["click", "change"]) addEventListener(type, begin, {once: true, capture: true});
    });
}"""
CELLS = "document.querySelectorAll('#voronoi-card .js-fill').length"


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


def browser_times(page: Page, link: str, file: Path) -> tuple[float, float]:
    """From picking the file to the map, and from picking a k to the map."""
    drops = []
    for _ in range(3):
        page.goto(link)
        page.wait_for_selector("#warming", state="hidden")
        page.wait_for_function("() => window.Plotly")
        drops.append(painted(page, partial(page.set_input_files, "#file-picker", file), CELLS))
        page.wait_for_selector("#silhouette-card .point")
    shown = page.evaluate(CELLS)
    picks = [
        painted(page, page.locator(".k-picker button").nth(k - 1).click, f"{CELLS} == {k}")
        for k in range(2, 9)
        if k > 2 or shown != 2
    ]
    return statistics.median(drops), statistics.median(picks)


def command_seconds(*arguments: Any) -> float:
    run = partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True)
    return median_seconds(run, budget=6)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=["30x12", "300x30", "50000x40"])
    sizes = parser.parse_args().sizes
    with (
        tempfile.TemporaryDirectory() as name,
        dashboard(Path(name)) as link,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 800}, bypass_csp=True)
        page.set_default_timeout(120_000)
        page.goto(link)
        page.wait_for_selector("#drop-zone")
        page.wait_for_selector("#warming", state="hidden")
        print(f"A minimal Dash page redraws its chart in {minimal_redraw(page):.0f} ms.\n")
        print("| Class | `cohortlens run` | Peer script | File to map | Another k |\n" + "| --- " * 5 + "|")
        for size in sizes:
            students, items = map(int, size.split("x"))
            file = Path(name) / f"{size}.csv"
            simulated_marks("groups", students, items, seed=11).to_csv(file, index_label="Student ID")
            drop, pick = browser_times(page, link, file)
            page.goto("about:blank")
            ours = command_seconds("-m", "cohortlens", "run", "kmeans", file, "--json")
            peer = command_seconds("-c", PEER_SCRIPT, file)
            print(
                f"| {students:,} x {items} | {ours:.1f} s | {peer:.1f} s | {drop:,.0f} ms | {pick:,.0f} ms |",
                flush=True,
            )


if __name__ == "__main__":
    main()
