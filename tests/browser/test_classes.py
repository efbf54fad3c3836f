import pytest
from playwright.sync_api import expect

from tests.browser.checks import wcag_faults


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty. Export"),
        (b"%PDF-1.7", "is a PDF, not a table. Export"),
        (b"Name,Comment\nAnn Lee,Good work\nBo Ray,See me later\n", "marks"),
        (b"Name,Quiz,Test\nAnn Lee,4,7\n", "only one student"),
    ],
)
def test_bad_input_names_its_cause(page, drop, data, cause):
    drop(page, "bad.csv", data)
    expect(page.locator("[role=alert], .notice").filter(has_text=cause).first).to_be_visible()


def test_a_file_over_the_limit_is_refused_before_it_is_sent(page, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(200_000_001)
    sent = []
    page.on("request", lambda request: sent.append(request.url))
    page.set_input_files("#file-picker", tmp_path / "huge.csv")
    expect(page.locator("#upload-message")).to_contain_text("limit of 200 MB")
    assert not any(url.endswith("/upload") for url in sent)


def test_a_class_is_renamed_and_deleted(canvas_page):
    page, address = canvas_page, canvas_page.url
    page.get_by_role("link", name="Add or open a class").click()
    page.get_by_label("Name of the class").first.fill("Year 9 physics")
    page.keyboard.press("Enter")
    delete = page.get_by_role("button", name="Delete Year 9 physics")
    page.once("dialog", lambda dialog: dialog.dismiss())
    delete.click()
    page.reload()
    page.once("dialog", lambda dialog: dialog.accept())
    delete.click()
    expect(delete).to_have_count(0)
    page.goto(address)
    expect(page.get_by_role("alert")).to_contain_text("may have been deleted")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_page_meets_wcag(open_page, served, drop, samples, finished, scheme):
    page = open_page(served, color_scheme=scheme)
    assert wcag_faults(page) == []
    drop(page, "canvas_gradebook.csv", (samples / "canvas_gradebook.csv").read_bytes(), "clusters")
    finished(page)
    page.get_by_text("More settings").click()
    assert wcag_faults(page) == []
    page.get_by_role("link", name="Was my file read correctly?").click()
    expect(page.locator("#table .ag-row[row-id]").first).to_be_attached()
    assert wcag_faults(page) == []
