import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

# Enough for a first run that still has to compile a method's kernels.
expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def browser(playwright, tmp_path_factory):
    """One profile for all tests, since loading the scripts afresh takes longer than most of them."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not path:
        pytest.skip("Chromium is not on the PATH")
    return playwright.chromium.launch_persistent_context(
        tmp_path_factory.mktemp("profile"), executable_path=path, viewport={"width": 1280, "height": 800}
    )


@pytest.fixture(scope="package")
def served(serving, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served")) as running:
        yield running
    assert running.log.read_text() == ""


@pytest.fixture
def open_page(browser):
    """Opens the dashboard. The test fails on a console error or on a request to any other host."""
    faults = []

    def open_page(served, color_scheme="light"):
        def watch(request):
            address = urlsplit(request.url)
            if address.scheme not in ("blob", "data") and address.netloc != urlsplit(served.link).netloc:
                faults.append(f"request to {request.url}")

        page = browser.new_page()
        page.emulate_media(color_scheme=color_scheme)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", watch)
        page.goto(served.link)
        expect(page.locator("#drop-zone")).to_be_visible()
        return page

    yield open_page
    for page in browser.pages[1:]:
        page.close()
    browser.clear_cookies()
    assert faults == []


@pytest.fixture
def page(open_page, served):
    return open_page(served)


@pytest.fixture
def drop():
    """Drops a file on the page, as from a file manager. `to` skips the Overview for another page."""

    def drop(page, name, data, to="overview"):
        page.evaluate(
            """to => {
                const own = dash_clientside.cohortlens, open = own.open;
                own.open = (address) => (own.open = open)(address.replace(/overview$/, to));
            }""",
            to,
        )
        files = page.evaluate_handle(
            """([name, bytes]) => {
                const transfer = new DataTransfer();
                transfer.items.add(new File([new Uint8Array(bytes)], name));
                return transfer;
            }""",
            [name, list(data)],
        )
        page.dispatch_event("#drop-zone", "drop", {"dataTransfer": files})

    return drop


@pytest.fixture
def finished():
    """Goes on from the Overview to Clusters, and waits until that shows a checked result."""

    def finished(page):
        expect(page.locator(".findings, #clusters-results")).to_be_attached()
        if page.locator(".findings").count():
            page.locator("nav a[href$='/clusters']").click()
        expect(page.locator("#silhouette-card .point").first).to_be_attached()
        expect(page.locator("#job-busy")).to_be_hidden()
        expect(page.locator("#roster .ag-row[row-id]").first).to_be_attached()

    return finished


@pytest.fixture
def canvas_page(page, drop, samples, finished):
    drop(page, "canvas_gradebook.csv", (samples / "canvas_gradebook.csv").read_bytes(), "clusters")
    finished(page)
    return page
