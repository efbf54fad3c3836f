import numpy as np
import pandas as pd
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from core.examples import EXAMPLES


def test_a_log_gets_a_diagram_for_each_cluster(page, drop, finished):
    drop(page, "log.csv", EXAMPLES["log"].make().replace(b"Forum", b"<b>Forum</b>"), "clusters")
    finished(page)
    expect(page.locator("#clusters-answer h2")).to_have_text("This class has 3 distinct groups.")
    expect(page.locator(".mixture-cards h2", has_text="what comes next")).to_have_count(3)
    expect(page.locator("#steps-0-card .textpoint", has_text="<b>Forum</b>")).to_be_visible()
    expect(page.locator("#profiles-card .ytick").first).to_contain_text("→")
    assert Axe().run(page).response["violations"] == []
    page.locator(".k-picker button", has_text="2").click()
    expect(page.locator(".mixture-cards h2", has_text="what comes next")).to_have_count(2)


def test_marks_get_ellipses_outliers_and_chances(page, drop, finished):
    marks = 40 + 12 * np.eye(4)[np.arange(90) % 3] + np.random.default_rng(0).normal(0, 2, (90, 4))
    marks[0] = [25, 70, 22, 68]
    table = pd.DataFrame(marks.round(1), [f"Learner {row}" for row in range(90)]).add_prefix("Task ")
    drop(page, "marks.csv", table.to_csv(index_label="Student").encode(), "clusters")
    finished(page)
    page.locator("#method").click()
    page.get_by_role("option", name="Gaussian mixture").click()
    expect(page.locator("#shapes-sentence")).to_contain_text("BIC prefers")
    page.get_by_text("More settings", exact=True).click()
    page.get_by_label("Allow outliers").check()
    expect(page.locator("#outliers-card .ytick").first).to_contain_text("Learner 0")
    finished(page)
    expect(page.locator("#ellipses-card .js-fill")).to_have_count(6)
    assert Axe().run(page).response["violations"] == []

    page.locator("#method").click()
    page.get_by_role("option", name="Latent classes").click()
    expect(page.locator("#answers-card .ytick")).to_have_count(12)
    finished(page)
    expect(page.locator(".cluster")).to_have_count(3)
    expect(page.locator("#cautions")).to_contain_text("were cut into lower, middle and higher")
