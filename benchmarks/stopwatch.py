"""Timing in Chromium, from a click to the first frame in which its outcome is painted."""

import logging
import statistics
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from dash import Dash, Input, Output, dcc, html
from playwright.sync_api import Page
from waitress.server import create_server

# A chart that is in sight is drawn in the same frame as the text around it, so text can stand for both.
_START = """conditions => {
    const painted = condition => new Promise((resolve, reject) => {
        setTimeout(reject, 170000, condition);
        const holds = Function("$", "all", `return ${condition}`);
        const find = [each => document.querySelector(each), each => document.querySelectorAll(each)];
        let start;
        const watcher = new MutationObserver(() => {
            if (!holds(...find)) return;
            watcher.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
        });
        function begin() {
            start ??= performance.now();
            const every = {subtree: true, childList: true, attributes: true, characterData: true};
            watcher.observe(document.body, every);
        }
        for (const type of ["click", "change", "keydown"])
            addEventListener(type, begin, {once: true, capture: true});
    });
    window.elapsed = Promise.all(conditions.map(painted));
}"""


def painted(page: Page, act: Callable[[], Any], *conditions: str) -> list[float]:
    """Seconds until each condition holds. In one, `$` and `all` take a selector."""
    page.wait_for_function("() => !document.querySelector('[aria-busy], [data-dash-is-loading]')")
    page.wait_for_timeout(300)
    page.evaluate(_START, conditions)
    act()
    return [milliseconds / 1000 for milliseconds in page.evaluate("window.elapsed")]


def minimal_redraw(page: Page) -> float:
    """What a Dash page takes that does nothing but redraw one chart of 300 points from one callback."""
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
    click = partial(page.click, "#again")
    return statistics.median(
        painted(page, click, f"all('.point').length == {300 + n}")[0] for n in range(1, 12)
    )
