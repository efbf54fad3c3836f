import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import core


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
    tags = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]}
    assert Axe().run(page, options=tags).response["violations"] == []

    for version, named in (("with", True), ("without", False)):
        with page.expect_download() as download:
            page.get_by_label(f"Report {version} names").press("Enter")
        report = page.context.new_page()
        report.set_content(download.value.path().read_text("utf-8"))
        text = report.inner_text("main")
        assert headlines[0].rstrip(".") in text
        assert {name in text for name in book.students} == {named}
        assert report.pdf().startswith(b"%PDF")
    page.get_by_role("link", name="See the factors").click()
    expect(page.locator("#factors-answer h2")).to_have_text(headlines[-1])


def test_what_does_not_apply_is_left_out(page, drop, samples):
    drop(page, "log.csv", (samples / "moodle_logs.csv").read_bytes())
    expect(page.locator("#overview-downloads")).to_be_visible()
    expect(page.locator(".finding .question")).to_have_text(
        ["Are there kinds of learner?", "Who is worth a conversation?", "What can I print or share?"]
    )
