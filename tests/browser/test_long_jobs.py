from urllib.parse import urlsplit

import numpy as np
from playwright.sync_api import expect

from tests.browser.checks import wcag_faults


def test_a_first_start_is_usable_and_its_job_outlives_a_kill(
    serving, open_page, drop, samples, finished, tmp_path
):
    """With no kernel compiled, the job takes long enough to be cancelled and to be cut off."""
    with serving(tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "kernels"), COHORTLENS_WARM_UP="true") as served:
        page = open_page(served)
        expect(page.locator("#warming")).to_contain_text("getting ready")
        drop(page, "canvas_gradebook.csv", (samples / "canvas_gradebook.csv").read_bytes())
        expect(page.locator(".finding").first).to_contain_text("getting ready")
        page.locator("nav a[href$='/clusters']").click()
        expect(page.locator("#job-stage")).to_contain_text("getting ready")
        page.get_by_role("button", name="Cancel").click()
        expect(page.locator("#job-outcome")).to_contain_text("You cancelled")
        page.locator("nav a[href$='/overview']").click()
        page.get_by_role("button", name="Try again").click()
        expect(page.get_by_role("button", name="Try again")).to_have_count(0)
        page.locator("nav a[href$='/clusters']").click()
        expect(page.locator("#job-stage")).to_contain_text("…")
        expect(page.locator("#job-stage")).not_to_contain_text("Waiting")
        address = page.url
        page.goto("about:blank")
    with serving(tmp_path, port=urlsplit(address).port):
        page.goto(address)
        finished(page)
        assert page.url == address
        page.close()


def test_a_large_class_is_paged_and_its_long_job_can_be_cancelled(page, tmp_path, finished):
    marks = np.random.default_rng(0).integers(0, 21, (20_000, 20))
    np.savetxt(
        tmp_path / "large.csv", marks, "%d", ",", header=",".join(f"Q{n}" for n in range(20)), comments=""
    )
    sizes = []
    page.on(
        "response",
        lambda response: (
            "update-component" in response.url
            and sizes.append(int(response.headers.get("content-length", 0)))
        ),
    )
    page.set_input_files("#file-picker", tmp_path / "large.csv")
    finished(page)
    expect(page.locator("#voronoi-sentence")).to_contain_text("of the 20,000 students are drawn")
    page.get_by_label("Find a student").fill("19999")
    expect(page.locator("#roster .ag-row[row-id] [col-id=c0]")).to_have_text(["19999"])
    assert 0 < max(sizes) < 2_000_000

    page.get_by_text("More settings").click()
    page.get_by_label("Restarts").fill("1000")
    page.get_by_label("Numbers of clusters: to").fill("50")
    expect(page.get_by_role("progressbar", name="Progress of the analysis")).to_be_visible()
    page.wait_for_timeout(1500)  # both settings have been taken by then
    assert wcag_faults(page) == []
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#job-outcome")).to_contain_text("You cancelled")
    assert wcag_faults(page) == []
    page.get_by_role("button", name="Run it again").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#job-outcome")).to_contain_text("You cancelled")


def test_the_page_says_when_its_server_has_gone(serving, browser, tmp_path):
    page = browser.new_page()
    with serving(tmp_path) as served:
        page.goto(served.link)
        expect(page.locator("#drop-zone")).to_be_visible()
        expect(page.locator("#offline")).to_be_hidden()
    page.locator(".example").first.click()
    expect(page.locator("#offline")).to_be_visible()
    page.close()
