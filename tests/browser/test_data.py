from playwright.sync_api import expect

from tests.browser.checks import wcag_faults


def to_data(page):
    page.get_by_role("link", name="Was my file read correctly?").click()
    expect(page.locator("#table .ag-row[row-id]").first).to_be_attached()
    return page.locator(".reading")


def choose_role(page, heading, role):
    page.locator("#columns .ag-row", has_text=heading).first.locator("[col-id=roles]").click()
    page.locator(".list-editor").select_option(role)


def test_namesakes_are_told_apart_before_one_is_erased(page, drop, samples):
    drop(page, "canvas_gradebook.csv", (samples / "canvas_gradebook.csv").read_bytes(), "data")
    page.locator("#table").get_by_text("Iverundry, Thea (tiverundry2)").click()
    expect(page.get_by_role("button", name="Erase Iverundry, Thea (tiverundry2)")).to_be_visible()


def test_choices_are_saved_and_put_earlier_results_out_of_date(canvas_page, finished):
    page, earlier = canvas_page, canvas_page.url
    reading = to_data(page)
    choose_role(page, "Quiz 1", "Left out")
    expect(reading).to_contain_text("24 students, 7 items")
    page.locator("#columns .ag-row", has_text="Homework 1").locator("[col-id=max_points]").click()
    page.locator("#columns input[type=text]").fill("12,5")
    page.keyboard.press("Enter")
    expect(page.locator("#table")).to_contain_text("Homework 1 /12.5")
    page.locator("#table").get_by_text("Ashquist, Ines").press("Space")
    page.get_by_role("button", name="Leave out Ashquist, Ines").press("Enter")
    expect(reading).to_contain_text("23 students")
    page.get_by_label("A blank means").select_option(label="Zero, unless excused")
    expect(page.locator("#table .ag-row[row-id='8'] [col-id=c2]")).to_have_text("0")

    page.goto(earlier)
    finished(page)
    expect(page.locator(".notice-caution").first).to_contain_text("out of date")
    expect(page.locator("#profiles-card .ytick")).to_have_count(8)
    page.get_by_role("link", name="Run it on the current data").click()
    expect(page.locator("#profiles-card .ytick")).to_have_count(7)

    reading = to_data(page)
    page.locator("li", has_text="Ashquist").get_by_role("button", name="Count as a student").click()
    expect(reading).to_contain_text("24 students, 7 items")
    page.get_by_role("button", name="Undo all my choices").click()
    expect(reading).to_contain_text("24 students, 8 items, 11 blanks")
    expect(page.get_by_label("A blank means")).to_have_value('"not_assessed"')


def test_letters_can_be_given_other_values_and_the_table_turned(page, drop, samples, finished):
    drop(page, "art.csv", (samples / "teacher_students_in_columns.csv").read_bytes(), "clusters")
    finished(page)
    reading = to_data(page)
    page.get_by_label("Find a student").focus()
    for key in ("Tab", "ArrowDown", "Space"):
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Leave out René Asharrel")).to_be_visible(timeout=20_000)
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Choose a file")).to_be_focused(timeout=5_000)
    page.get_by_label("B", exact=True).fill("many")
    page.keyboard.press("Enter")
    expect(page.locator("#alert")).to_contain_text("“many” is not a number")
    page.get_by_label("B", exact=True).fill("77")
    page.keyboard.press("Tab")
    page.keyboard.type("66")  # while the page is drawn again
    expect(page.locator("#table")).to_contain_text("77")
    expect(page.get_by_label("B-", exact=True)).to_be_focused(timeout=5_000)
    page.keyboard.press("Enter")
    expect(page.get_by_label("B-", exact=True)).to_have_value("66", timeout=5_000)
    assert wcag_faults(page) == []
    page.get_by_label("Students run").focus()
    page.keyboard.press("ArrowUp")
    expect(reading).to_contain_text("8 students, 14 items")
    expect(page.get_by_label("Students run")).to_be_focused(timeout=5_000)


def test_another_sheet_can_be_chosen(page, drop, samples, finished):
    drop(page, "markbook.xlsx", (samples / "teacher_markbook.xlsx").read_bytes(), "clusters")
    finished(page)
    reading = to_data(page)
    page.get_by_label("Sheet").select_option(index=0)
    expect(page.locator("#page .notice-error")).to_be_visible()
    page.get_by_label("Sheet").select_option('"Autumn"')
    expect(reading).to_contain_text("24 students, 8 items")


def test_an_ambiguous_file_is_settled_on_the_page(page, drop, finished):
    lines = [f'Pupil {n},"1,{n + 2}50","2,{9 - n}25"' for n in range(7)]
    drop(page, "ambiguous.csv", "\n".join(["Name,Essay,Test", *lines]).encode())
    page.locator("#page .notice-error button").first.click()
    expect(page.locator(".reading")).to_contain_text("7 students, 2 items")


def test_the_columns_of_a_long_table_can_be_changed(page, drop, samples, finished):
    drop(page, "responses.csv", (samples / "long_assistments.csv").read_bytes(), "clusters")
    finished(page)
    reading = to_data(page)
    expect(reading).to_contain_text("16 students, 8 items")
    choose_role(page, "skill_name", "Names the item")
    expect(page.locator("#table")).to_contain_text("Percent Of")


def test_a_second_file_joins_with_the_unmatched_listed(canvas_page, drop):
    page = canvas_page
    reading = to_data(page)
    drop(page, "oral.csv", b"Name,Oral /5\nInes Ashquist,4\nMilo Zelolby,3\nNew Comer,5\n")
    expect(reading).to_contain_text("25 students, 9 items")
    page.get_by_text("Not in every file: 23 students", exact=True).click()
    expect(page.locator("details li", has_text="New Comer")).to_contain_text("Not found in file 1")
    page.locator("#table").get_by_text("Ashquist, Ines").click()
    page.get_by_role("button", name="Leave out Ashquist, Ines").click()
    expect(reading).to_contain_text("24 students, 9 items")
    page.locator("li", has_text="oral.csv").get_by_role("button", name="Remove").click()
    expect(reading).to_contain_text("23 students, 8 items")
