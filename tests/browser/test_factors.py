import csv
import io
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import core
from tests.browser.checks import wcag_faults


@pytest.fixture
def export():
    """Two topics, an item that runs backwards, one that everyone aced, and one that a section missed."""
    generator = np.random.default_rng(0)
    skills = generator.normal(size=(80, 2)) + 0.8 * generator.normal(size=(80, 1))
    marks = (55 + 9 * (skills.repeat(4, axis=1) + 0.7 * generator.normal(size=(80, 8)))).round()
    marks[:, 0] = 110 - marks[:, 0]
    marks[::2, 6] -= 14
    table = pd.DataFrame(marks, columns=["<b>Ratio</b> /100", *(f"Q{number} /100" for number in range(2, 9))])
    table.insert(0, "Student ID", [f"S{number:04}" for number in range(80)])
    table.insert(0, "Student", [f"Pupil {number}" for number in range(80)])
    return table.assign(**{"Gift /5": 5, "Section": ["A", "B"] * 40}).to_csv(index=False).encode()


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    return list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))


def test_from_an_export_to_factor_scores_and_items_to_rewrite(page, drop, export, tmp_path):
    page.set_default_timeout(90_000)
    drop(page, "marks.csv", export, "data")
    page.locator("nav a[href$=factors]").click()
    expect(page.locator("#factors-answer h2")).to_have_text("The items measure 2 different things")
    expect(page.locator("#look-again li strong")).to_have_text(["<b>Ratio</b>", "Q7", "Gift"])
    expect(page.locator("#scales")).to_contain_text("<b>Ratio</b> (reversed)")
    expect(page.locator(".loadings .shaded")).to_have_count(8)
    expect(page.locator("#factors-scree-card .scatterlayer .js-line")).to_have_count(2)
    assert wcag_faults(page) == []

    page.get_by_label("Shade loadings from").press("Home")
    expect(page.locator(".loadings .shaded")).to_have_count(16)
    expect(page.locator(".loadings td.note").first).to_have_text("On 2 factors")

    page.get_by_label("Name of factor 1").fill("Number")
    page.keyboard.press("Enter")
    expect(page.locator(".loadings thead")).to_contain_text("Number")
    rows = downloaded(page, "Download students' scores")
    (tmp_path / "marks.csv").write_bytes(export)
    scores = core.analyse(core.read_gradebook(tmp_path / "marks.csv"), "factors").scores
    assert rows[3]["Student ID"] == "S0003"
    assert [float(row["Number"]) for row in rows] == pytest.approx(scores[:, 0], abs=1e-4)

    page.locator(".k-picker button").nth(2).press("Enter")
    expect(page.locator("#factor-list li")).to_have_count(3)
    expect(page.locator("#factor-list")).to_contain_text("the class shows only 2 factors")
    expect(page).to_have_url(re.compile("k=3"))
    expect(page.locator(".k-picker button").nth(2)).to_be_focused()
    page.reload()
    expect(page.locator("#factor-list li")).to_have_count(3)
    assert len(downloaded(page, "Download the loadings as CSV")[0]) == 6

    page.emulate_media(color_scheme="dark")
    expect(page.locator("html")).to_have_attribute("data-mantine-color-scheme", "dark")
    assert wcag_faults(page) == []
    page.get_by_role("link", name="Item analysis").click()
    expect(page.locator("#factors-answer h2")).to_contain_text("3 items are worth another look")
    expect(page.locator("#gaps li strong")).to_have_text(["Q7"])
    expect(page.locator("#items-map-card .scatterlayer .point")).to_have_count(8)
    assert wcag_faults(page) == []
    assert downloaded(page, "Download as CSV")[-1]["Difficulty"] == "1"
