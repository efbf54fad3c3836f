import pytest
from playwright.sync_api import expect

import core
from tests.browser.checks import fetched, wcag_faults


@pytest.mark.parametrize(
    ("sample", "scheme"), [("canvas_gradebook.csv", "light"), ("moodle_quiz_grades.csv", "dark")]
)
def test_from_an_upload_to_the_printed_report(open_page, served, drop, samples, sample, scheme):
    page, book = open_page(served, color_scheme=scheme), core.read_gradebook(samples / sample)
    drop(page, sample, (samples / sample).read_bytes())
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
        html = fetched(page, f"[aria-label='Report {version} names']").decode()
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

    too_few = b"Name,Quiz,Test,Essay,Talk\nAda,4,5,6,7\nBen,7,3,5,9\nCy,2,8,8,1\nDee,6,,,\n"
    page.get_by_role("link", name="Classes").click()
    drop(page, "four.csv", too_few)
    expect(page.locator("#overview-report")).to_contain_text("needs at least 5 students")
    expect(page.get_by_label("Report without names")).to_have_count(0)
    page.get_by_text("See their marks").click()
    marks = page.locator(".finding", has_text="worth a conversation").locator("tr")
    expect(marks.nth(0)).to_have_text("ItemDeeClass average")
    expect(marks.nth(1)).to_have_text("Quiz64.8")
