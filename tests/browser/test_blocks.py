import csv
import re

from playwright.sync_api import expect

from core.examples import EXAMPLES
from tests.browser.checks import charts_at_rest, fetched, wcag_faults


def to_blocks(page, drop, name, data):
    drop(page, name, data, "data")
    page.get_by_role("navigation").get_by_role("link", name="Who needs which topic?").click()
    expect(page.locator("#blocks-answer")).to_contain_text("look-alike")
    expect(page.locator("#job-busy")).to_be_hidden()


def downloaded(page, link):
    return list(csv.DictReader(fetched(page, link).decode("utf-8-sig").splitlines()))


def test_a_caution_of_both_the_lists_and_the_blocks_is_shown_once(page, drop):
    rows = (f"Pupil {row},{row % 7},{row * 3 % 11},{row * 5 % 13},{row * 2 % 9}" for row in range(14))
    to_blocks(page, drop, "marks.csv", "\n".join(["Name,Maps,Rivers,Rocks,Towns", *rows]).encode())
    expect(page.get_by_text("The file gives no maximum")).to_have_count(1)


def test_from_the_items_names_to_printed_lists(page, drop):
    to_blocks(page, drop, "groups.csv", EXAMPLES["groups"].make())
    lists, titles = page.locator("#reteach"), page.locator(".topic-list h3")
    expect(titles).to_have_text(["Equations", "Shapes", "Fractions"])
    expect(lists).to_contain_text("15 students need “Equations” again")
    page.get_by_role("slider", name="Mastery mark").press("ArrowRight")
    expect(lists).to_contain_text("Mastery mark: 71%")

    page.get_by_role("button", name="Change Shapes").press("Enter")
    name = page.get_by_label("Name of the topic")
    expect(name).to_be_focused()
    name.press("Escape")
    expect(page.get_by_role("button", name="Change Shapes")).to_be_focused()
    page.keyboard.press("Enter")
    expect(name).to_be_focused()
    name.fill("fractions")
    name.press("Enter")
    expect(page.locator("#topic-error")).to_contain_text("already")
    assert wcag_faults(page) == []
    name.fill("<b>Space</b>")
    page.locator("#topic-items").get_by_label("Shapes project").press("Space")
    page.get_by_role("button", name="Save").press("Enter")
    expect(page.locator("#topic-lines")).to_contain_text("In no topicShapes project")
    expect(lists).to_contain_text("in no list: “Shapes project”")
    expect(titles.filter(has_text="<b>Space</b>")).to_be_visible()

    table = b"skill,Fractions 1,Shapes 1,Essay\nSums,1,0,1\nSpace,0,1,0\n"
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload a table").press("Enter")
    chooser.value.set_files({"name": "q.csv", "mimeType": "text/csv", "buffer": table})
    expect(page.locator("#topic-message")).to_contain_text("Not items of this class: “Essay”")
    expect(titles).to_have_count(2)
    page.get_by_role("button", name="Undo").click()
    expect(titles).to_have_count(3)
    first = downloaded(page, "#reteach-downloads a:text('CSV')")[6]
    assert (first["Student"], first["Equations points"], first["Equations out of"]) == (
        "Example 07",
        "13.5",
        "45",
    )
    assert "Equations" in first["Needs again (below 71%)"]

    page.get_by_text("Every student's points").press("Enter")
    expect(page.locator("#reteach-table")).to_contain_text("▼ 13.5 / 45 (30%)")

    page.get_by_role("switch", name="Hide names").click(force=True)
    expect(lists).to_contain_text("Student 0")
    expect(page.locator("#blocks-heatmap-card .ytick text").first).to_contain_text("Student")
    expect(lists).to_contain_text("Mastery mark: 71%")
    assert "Example" not in page.locator("main").text_content()
    page.emulate_media(media="print")
    expect(titles.first).to_be_visible()
    for hidden in (".sidebar", "#topics", "#blocks-results", ".mastery"):
        expect(page.locator(hidden)).to_be_hidden()


def test_blocks_are_picked_and_listed(open_page, served, drop, samples):
    page = open_page(served, color_scheme="dark")
    to_blocks(page, drop, "markbook.xlsx", (samples / "teacher_markbook.xlsx").read_bytes())
    expect(page.locator("#topic-lines strong")).to_have_text(["Algebra", "Geometry"])
    expect(page.locator(".topic-list")).to_have_count(2)
    page.get_by_role("group", name="Groups shown").get_by_role("button", name="4").click()
    expect(page.locator("#blocks-groups li")).to_have_count(4)
    first_group = page.locator("#block-details .fine").last.text_content()

    def click(card, across, down):
        area = page.locator(f"#blocks-{card}-card .nsewdrag")
        area.scroll_into_view_if_needed()
        charts_at_rest(page)
        box = area.bounding_box()
        page.mouse.click(box["x"] + across * box["width"], box["y"] + down * box["height"], delay=50)

    click("heatmap", 0.98, 0.98)
    expect(page.locator("#block-group :checked")).to_have_text("Group 4")
    click("summary", 0.05, 0.35)
    expect(page.locator("#block-group :checked")).to_have_text("Group 2")
    size = page.locator("#block-details strong").last.text_content()
    expect(page.locator("#blocks-groups")).to_contain_text(f"Group 2, {size}")
    page.get_by_label("Group of students").press("ArrowUp")
    expect(page.locator("#block-details")).to_contain_text(first_group)
    expect(page.get_by_label("Group of students")).to_be_focused()
    click("criterion", 0.9, 0.3)
    expect(page.locator("#blocks-groups li")).to_have_count(3)
    expect(page).to_have_url(re.compile("k=3&sets=6"))
    page.reload()
    expect(page.locator("#blocks-summary-card .xtick text")).to_have_count(6)
    rows = downloaded(page, "#download-csv")
    assert {row["Group"] for row in rows} - {"Not placed"} == {"Group 1", "Group 2", "Group 3"}
    assert "Algebra %" in rows[0]
    assert wcag_faults(page) == []


def test_a_numbered_class_has_its_long_list_printed_whole_and_its_rows_named_right(page, drop):
    marks = "".join(f"{row + 1},{row % 6},{10 - row % 3}\n" for row in range(40))
    drop(page, "long.csv", f"Student ID,Sums /10,Shapes /10\n{marks}".encode(), "blocks")
    rows = page.locator(".topic-list tbody tr")
    expect(rows).to_have_count(12)
    page.get_by_role("button", name="Show 28 more").press("Enter")
    expect(rows).to_have_count(40)
    page.keyboard.press("Enter")
    expect(rows).to_have_count(12)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert rows.count() == 40

    page.locator("#blocks-heatmap-card").scroll_into_view_if_needed()
    ticks = page.locator("#blocks-heatmap-card .ytick text")
    expect(ticks).to_have_count(40)
    from_top = ticks.evaluate_all(
        """all => all.sort((a, b) => a.getBoundingClientRect().y - b.getBoundingClientRect().y)
            .map(tick => tick.textContent)"""
    )
    first_group = page.locator("#block-details .fine").last.text_content().split(" · ")
    assert set(from_top[: len(first_group)]) == set(first_group)
