import re

import pytest
from playwright.sync_api import expect

import core
from tests.browser.checks import wcag_faults


@pytest.mark.parametrize(
    ("sample", "scheme"), [("canvas_gradebook.csv", "light"), ("moodle_quiz_grades.csv", "dark")]
)
def test_from_an_upload_to_the_printed_report(open_page, served, samples, sample, scheme):
    page, book = open_page(served, color_scheme=scheme), core.read_gradebook(samples / sample)
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a file").press("Enter")
    chooser.value.set_files(samples / sample)
    expect(page.locator("#overview-downloads")).to_be_visible()
    headlines = [
        core.analyse(book, "auto").verdict.headline,
        *(core.analyse(book, method).headline for method in ("conversations", "reteach", "items", "factors")),
    ]
    for place, headline in enumerate(headlines):
        expect(page.locator(".finding h2").nth(place)).to_have_text(headline.rstrip("."))
    expect(page.locator("#overview-auto-card .js-fill").first).to_be_attached()
    assert wcag_faults(page) == []

    for version, named in (("with", True), ("without", False)):
        with page.expect_download() as download:
            page.get_by_label(f"Report {version} names").press("Enter")
        html = download.value.path().read_text("utf-8")
        report = page.context.new_page()
        report.set_content(html)
        text = report.inner_text("main")
        assert headlines[0].rstrip(".") in text
        assert {name in text for name in book.students} == {named}
        assert report.pdf().startswith(b"%PDF")
    page.get_by_role("link", name="See the factors").click()
    expect(page.locator("#factors-answer h2")).to_have_text(headlines[-1])
    page.go_back()
    page.get_by_role("link", name="See the reteach lists").click()
    expect(page.locator("#reteach-answer h2")).to_have_text(headlines[2])


def test_what_does_not_apply_is_left_out(page, drop, samples):
    drop(page, "log.csv", (samples / "moodle_logs.csv").read_bytes())
    expect(page.locator("#overview-downloads")).to_be_visible()
    expect(page.locator(".finding .question")).to_have_text(
        ["Are there kinds of learner?", "Who is worth a conversation?", "What can I print or share?"]
    )


def test_a_class_of_four_with_an_absentee_and_lab_partners(page, drop):
    rows = ["Ada,Ben,4,5,6,7", "Ben,Ada,7,3,5,9", "Cyd,Ben,2,8,8,1", "Dee,Ada,6,,,"]
    drop(page, "four.csv", "\n".join(["Name,Group,Quiz,Test,Essay,Talk", *rows]).encode())
    expect(page.locator("#overview-report")).to_contain_text("needs at least 5 students")
    expect(page.get_by_label("Report without names")).to_have_count(0)
    page.get_by_text("See their marks").click()
    marks = page.locator(".finding", has_text="worth a conversation").locator("tr")
    expect(marks.nth(0)).to_have_text("ItemDeeClass average")
    expect(marks.nth(1)).to_have_text("Quiz64.8")
    expect(page.locator("#filter")).to_be_attached()
    page.get_by_role("switch", name="Hide names").click(force=True)
    expect(page.locator(".findings")).to_contain_text("Student 1")
    assert not re.search(r"\b(Ada|Ben|Cyd|Dee)\b", page.content())
    expect(page.locator("#filter")).to_have_count(0)
    page.get_by_role("switch", name="Hide names").click(force=True)
    page.locator("#filter").click()
    page.get_by_role("option").first.click()
    expect(page.locator(".filter")).to_contain_text(re.compile("Ada|Ben|Cyd|Dee"))
    page.wait_for_function("() => Object.keys(cohortlensParts.stored('place').where).length")
    page.get_by_role("switch", name="Hide names").click(force=True)
    expect(page.locator(".filter")).to_contain_text("hidden")
    assert not re.search(r"\b(Ada|Ben|Cyd|Dee)\b", page.locator("main").inner_text())

    page.get_by_role("link", name="Classes").click()
    drop(page, "same.csv", b"Name,Quiz,Test\nAda,5,5\nBen,5,5\nCyd,5,5\n")
    expect(page.locator(".finding .notice").first).to_contain_text("No item tells the students apart")
    expect(page.get_by_role("link", name="Open Data")).to_be_visible()
    expect(page.get_by_role("button", name="Try again")).to_have_count(0)
