import csv
import re

import pytest
from playwright.sync_api import expect

import core
from core.examples import EXAMPLES
from tests.browser.checks import wcag_faults


@pytest.fixture
def implications(open_page, served, drop):
    def implications(data, scheme):
        page = open_page(served, color_scheme=scheme)
        drop(page, "class.csv", data, "data")
        page.get_by_role("link", name="What comes before what?").first.click()
        expect(rules(page).first).to_be_visible()
        return page

    return implications


def rules(page):
    return page.locator("#implications-rules tbody tr")


def node(page, name):
    return page.locator(f".node[aria-label^='{name},']")


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path().read_bytes()


def rows_of(page, control):
    return list(csv.DictReader(downloaded(page, control).decode("utf-8-sig").splitlines()))


def test_a_quiz_from_its_graph_to_its_trees(implications):
    page = implications(EXAMPLES["quiz"].make().replace(b"Simplify", b"<b>Simplify</b>"), "light")
    expect(page.locator("#implications-answer h2")).to_have_text("5 of 57 rules go beyond general ability")
    expect(page.locator(".node")).to_have_count(12)
    expect(node(page, "<b>Simplify</b>")).to_contain_text("<b>Simplify</b>")

    mixed = node(page, "Mixed numbers")
    mixed.focus()
    before = mixed.bounding_box()
    page.keyboard.press("Shift+ArrowLeft")
    assert mixed.bounding_box()["x"] == pytest.approx(before["x"] - 50, abs=3)
    mixed.hover()
    page.mouse.down()
    page.mouse.move(before["x"] + before["width"] / 2 - 120, before["y"] + before["height"] / 2, steps=2)
    page.mouse.up()
    page.keyboard.press("Enter")
    expect(page.locator("#implications-graph .cone")).to_contain_text(
        "Arrows lead from “Mixed numbers” to: Name a"
    )
    expect(node(page, "Common denominator")).to_have_attribute("opacity", "0.3")
    assert mixed.bounding_box()["x"] == pytest.approx(before["x"] - 120, abs=3)
    drawing = downloaded(
        page, page.get_by_role("button", name="Download “Implicative graph” as SVG")
    ).decode()
    assert all(text in drawing for text in ("Holds for &gt; 95%", "120 students", "&lt;b&gt;Simplify"))
    assert downloaded(
        page, page.get_by_role("button", name="Download “Implicative graph” as PNG")
    ).startswith(b"\x89PNG")

    page.get_by_role("button", name="Switch this item off").click()
    expect(page.locator(".node")).to_have_count(11)
    expect(page.locator("#items-count")).to_have_text("11 of 12")

    table = page.locator("#implications-rules")
    table.get_by_role("button", name="Confidence").press("Enter")
    expect(rules(page).first).to_contain_text("100%")
    table.get_by_role("button", name="Next").press("Enter")
    expect(table).to_contain_text("9 to 16 of")
    expect(table.get_by_role("button", name="Next")).to_be_focused()

    page.locator("#implications-cohesion .grip").nth(2).dispatch_event("click")
    expect(page.locator(".behind")).to_contain_text("Level 3 of the cohesion tree")
    expect(page.locator(".behind")).to_be_focused()
    page.get_by_role("slider", name="Level at which the cohesion tree is cut").press("Home")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#implications-cohesion")).to_contain_text("1 class, 9 items alone")
    expect(page.locator("#implications-cohesion .join:not([stroke='#8794a3'])")).to_have_count(1)
    tree = downloaded(page, page.get_by_role("button", name="Download “Cohesion tree” as SVG")).decode()
    assert "Compare fractions ⇒ Common denominator" in tree
    opener = page.get_by_role("button", name="Who is behind level 1?")
    opener.press("Enter")
    expect(page.locator(".behind h2")).to_have_text("Compare fractions ⇒ Common denominator")
    expect(page.locator(".behind table")).to_contain_text("Section: Morning")
    assert len(rows_of(page, page.get_by_role("link", name="Download these students"))) == 120
    distances = rows_of(page, page.get_by_role("link", name="Download the ultrametric"))
    assert [float(row[row["Variable"]]) for row in distances] == [0] * 11
    page.locator(".behind").press("Escape")
    expect(page.locator(".behind")).to_have_count(0)
    expect(opener).to_be_focused()

    page.get_by_role("button", name="Compare them").click()
    page.locator("#implications-views-card").scroll_into_view_if_needed()
    expect(page.locator("#implications-views-card")).to_contain_text("cut above: 10 groups")
    expect(page.locator("#implications-views-card .y3tick")).to_have_count(11)
    assert wcag_faults(page) == []


def test_a_gradebook_with_its_pass_mark_thresholds_and_names(implications, samples):
    data = (samples / "canvas_gradebook.csv").read_bytes()
    page, book = implications(data, "dark"), core.read_gradebook(data)
    expect(page.locator("#implications-pass")).to_contain_text("Pass mark: 65%")
    expect(page.locator("#implications-graph svg")).to_contain_text("Intensity > 0.95")
    rules(page).filter(has_text="Ashquist, Ines").first.click()
    expect(page.locator(".behind")).to_contain_text(re.compile("Counter-examples: .*Ashquist, Ines"))
    assert wcag_faults(page) == []

    page.get_by_role("slider", name="Pass mark").press("ArrowLeft")
    expect(page.locator("#implications-pass legend")).to_have_text("Pass mark: 60%")
    page.get_by_label("Use threshold 4").uncheck()
    expected = core.analyse(book, "sia", pass_mark=60, threshold=0.9).to_dict()["rules"]
    expect(page.locator("#implications-rules")).to_contain_text(f"{len(expected)} rules.")
    expect(page).to_have_url(re.compile("thresholds=0.99_0.95_0.9_off"))

    page.get_by_label("Hide names").check(force=True)
    expect(page.locator("#implications-rules")).to_contain_text(re.compile(r"Student \d\d"))
    assert not [name for name in book.students if name in page.content()]
    expect(page.get_by_label("Use threshold 4")).not_to_be_checked()
    listed = rows_of(page, page.locator("#download-csv"))
    assert [row["Premise"] for row in listed] == [rule["premise"] for rule in expected]

    for number in (2, 3):
        page.get_by_label(f"Use threshold {number}").uncheck()
    expect(page.locator("#implications-answer")).to_contain_text("a rule needs more than 0.99")
    expect(page.locator(".node")).to_have_count(0)
    page.get_by_label("Use threshold 1").click()
    expect(page.get_by_label("Use threshold 1")).to_be_checked()
    page.get_by_label("Threshold 1", exact=True).press("ArrowDown")
    expect(page).to_have_url(re.compile("thresholds=0.98_off_off_off"))
