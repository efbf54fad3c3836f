import csv
import json
import re

from playwright.sync_api import expect
from sklearn.metrics import adjusted_rand_score

import core
from tests.browser.checks import charts_at_rest, fetched, wcag_faults


def open_compare(page, drop, name, data):
    page.get_by_role("link", name="Add or open a class").click()
    drop(page, name, data, "data")
    expect(page.locator(".reading")).to_be_visible()
    page.get_by_role("link", name="Do two groupings agree?").click()
    expect(page.locator("#moved .ag-row[row-id]").first).to_be_attached()


def choose(page, label, option):
    page.get_by_role("combobox", name=label).first.click()
    page.get_by_role("option", name=option, exact=True).first.click()


def table(data):
    return list(csv.DictReader(data.decode("utf-8-sig").splitlines()))


def test_canvas_groupings_a_later_upload_and_a_saved_recipe(page, drop, samples):
    data = (samples / "canvas_gradebook.csv").read_bytes()
    open_compare(page, drop, "autumn.csv", data)
    expect(page.get_by_role("combobox", name="First grouping").first).to_have_value("Automatic")
    choose(page, "First grouping", "k-means")
    choose(page, "Second grouping", "Final Grade")
    expect(page.locator("#flows-card .xtick")).to_have_text(["k-means", "Final Grade"])
    choose(page, "Second grouping", "k-means")
    page.get_by_label("Groups in the first grouping").fill("2")
    page.get_by_label("Groups in the second grouping").fill("9")
    expect(page.locator("#flows-card .y2tick")).to_have_count(9)
    page.reload()
    expect(page.locator("#flows-card .ytick")).to_have_count(2)
    expect(page.locator("#job-busy")).to_be_hidden()
    result = core.analyse(
        core.read_gradebook(samples / "canvas_gradebook.csv"), "kmeans", k=[2, 9], checks=False
    )
    rows = table(fetched(page, "#download-csv"))
    for heading, k in (("First grouping", 2), ("Second grouping", 9)):
        assert adjusted_rand_score([row[heading] for row in rows], result.solution(k).labels) == 1
    moved = sum(row["Moved"] == "Yes" for row in rows)
    expect(page.locator("#moved-sentence")).to_contain_text(f"{moved} students")
    charts_at_rest(page)
    box = page.locator("#flows-card .point").first.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=50)
    expect(page.locator("#moved-sentence")).to_contain_text("From ")
    clicked = page.locator("#moved-sentence p").inner_text()
    page.get_by_label("List one flow").press("ArrowDown")
    expect(page.locator("#moved-sentence p")).to_have_text(re.compile(f"^(?!{re.escape(clicked)})From "))

    choose(page, "The analysis whose recipe to save", "k-means, k = 9")
    page.get_by_label("Name of the recipe").fill("Nine ways")
    page.get_by_role("button", name="Save").click()
    recipe = json.loads(fetched(page, "#recipes a"))
    assert (recipe["method"], recipe["options"]["k"], recipe["reading"]) == ("kmeans", [9], [{}])
    assert wcag_faults(page) == []

    lines = data.splitlines(keepends=True)
    open_compare(page, drop, "spring.csv", b"".join(lines[:3] + lines[:3:-1]))  # reversed, and one has left
    expect(page.get_by_role("combobox", name="Second grouping")).to_have_value("autumn")
    expect(page.locator("#pair-answer")).to_contain_text("Of 23 students")
    page.get_by_role("button", name="Run on this class").click()
    expect(page.locator(".cluster")).to_have_count(9)
    expect(page.locator("h1")).to_have_text("spring")


def test_moodle_guided_by_a_total_and_by_hand(open_page, served, drop, samples):
    page, book = open_page(served, color_scheme="dark"), core.read_gradebook(samples / "moodle_grades.csv")
    open_compare(page, drop, "moodle_grades.csv", (samples / "moodle_grades.csv").read_bytes())
    page.get_by_role("link", name="Guided clustering").click()
    expect(page.get_by_role("combobox", name="Labels from")).to_have_value("Course total (Percentage)")
    expect(page.locator("#guide-steps-sentence")).to_contain_text("on held-out students")

    choose(page, "Labels from", "Set by hand")
    labels = dict(
        zip(book.student_keys, ["later", "ready", "later", "ready", "ready", "later"], strict=False)
    )
    expect(page.locator("#guide-count")).to_contain_text("type a word")
    page.get_by_role("button", name="Guide by these labels").press("Enter")
    expect(page.locator("#guide-count")).to_contain_text("It takes two different labels")
    expect(page.locator("#guide-roster [row-id='0']").first).to_be_visible()
    for key in ("Tab", "ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    for row, label in enumerate(labels.values()):
        page.locator(f"#guide-roster [row-id='{row}'] input").fill(label.title() if row == 5 else label)
        page.keyboard.press("Enter")
        if row < 5:
            expect(page.locator(f"#guide-roster [row-id='{row + 1}'] [col-id=c1]")).to_be_focused()
            page.keyboard.press("Enter")
    expect(page.locator("#guide-count")).to_have_text("Labelled so far: later (3), ready (3).")
    page.get_by_role("button", name="Guide by these labels").press("Enter")

    result = core.analyse(book, "guided", labels=labels, checks=False)
    expect(page.locator("#compare-answer h2")).to_have_text(result.finding())
    page.reload()
    expect(page.locator("#guide-steps-sentence")).to_contain_text(f"{result.vi_held_out:.2f} on held-out")
    expect(page.locator("#guide-before-card .point")).to_have_count(22)
    expect(page.locator("#guide-roster")).to_contain_text("Like “ready”")
    rows = table(fetched(page, "#download-csv"))
    assert [row["Cluster"] for row in rows] == [
        result.cluster_names[each] for each in result.solution().labels
    ]
    assert wcag_faults(page) == []
