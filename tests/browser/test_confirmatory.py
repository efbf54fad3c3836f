import io

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import core
from tests.browser.checks import wcag_faults

TOPICS = {"Algebra": 4, "Shape <b>2D</b>": 4}


def gradebook():
    generator = np.random.default_rng(0)
    skills = generator.multivariate_normal([0, 0], [[1, 0.3], [0.3, 1]], 160).repeat(4, axis=1)
    marks = 55 + 10 * skills + generator.normal(0, 7, skills.shape)
    marks[:, [0, 4]] += generator.normal(0, 8, (160, 1))
    names = [f"{topic} {number + 1}" for topic, size in TOPICS.items() for number in range(size)]
    table = pd.DataFrame(marks.round(), columns=names)
    table.insert(0, "Student ID", [f"S{1000 + row}" for row in range(160)])
    return table.rename(index="Pupil {}".format).to_csv(index_label="Name").encode()


def open_factors(page, drop, query=""):
    drop(page, "marks.csv", gradebook(), "data")
    link = page.locator("nav a[href$='/factors']")
    expect(link).to_be_visible()
    page.goto(link.evaluate("link => link.href") + query)


def choose(page, title):
    page.locator("#method").click()
    page.get_by_role("option", name=title).click()


def test_a_model_is_built_tested_and_changed(page, drop, tmp_path):
    open_factors(page, drop, "?method=cfa")
    expect(page.get_by_role("heading", name="Which items do you think")).to_be_visible()
    expect(page.locator("#job-outcome")).not_to_be_attached()  # nothing is run before there is a model

    test = page.get_by_role("button", name="Test this model")
    page.get_by_label("Algebra 1 measures Factor 1").click()
    page.get_by_label("Algebra 2 measures Factor 1").click()
    test.click()
    expect(page.locator("#job-outcome .notice-error")).to_contain_text("not identified")

    page.get_by_label("Algebra 3 measures Factor 1").click()
    page.get_by_label("Algebra 4 measures Factor 1").click(modifiers=["Shift"])
    page.get_by_role("button", name="Add a factor").click()
    page.get_by_label("Algebra 4 measures Factor 1").focus()
    page.keyboard.press("ArrowRight")
    for key in ("ArrowDown", "Space", *["ArrowDown"] * 3, "Shift+Space"):
        page.keyboard.press(key)
    page.get_by_role("button", name="Add a factor").press("Enter")
    page.get_by_role("button", name="Remove Factor 3").press("Enter")
    expect(page.get_by_role("button", name="Add a factor")).to_be_focused()
    page.get_by_label("Name of factor 2").fill("<i>Shape</i>")
    test.press("Enter")
    (tmp_path / "marks.csv").write_bytes(gradebook())
    book = core.read_gradebook(tmp_path / "marks.csv")
    keys = [item.key for item in book.items]
    expected = core.analyse(book, "cfa", model={"one": keys[:4], "two": keys[4:]})
    expect(page.locator("#cfa-fit")).to_contain_text(f"{expected.fit.chi_square:.3f} on 19 df")
    expect(page.locator("#cfa-path-card .annotation-text").last).to_have_text("<i>Shape</i>")
    assert wcag_faults(page) == []

    page.get_by_role("button", name="Try it: Link “Algebra 1” and “Shape <b>2D</b> 1”").click()
    expect(page.locator("#factors-answer")).to_contain_text("fits these marks well")
    expect(page.locator("#factors-content")).to_contain_text("chosen on the same data")
    expect(page.get_by_role("button", name="Unlink Algebra 1")).to_be_visible()
    page.reload()
    expect(page.locator("#cfa-fit")).to_contain_text("on 18 df")


def test_from_exploratory_factors_to_the_other_models(page, drop):
    open_factors(page, drop)
    page.locator("#factors-results a[href*='method=cfa']").click()
    expect(page.locator("#cfa-fit")).to_contain_text("on 19 df")
    expect(page.get_by_text("was chosen on")).to_have_count(1)

    for title, name, noun in (
        ("Latent class factors", "lcfa", "Factor"),
        ("PCA for mixed items", "epca", "Component"),
    ):
        choose(page, title)
        expect(page.locator(f"#{name}-curve-card .point").first).to_be_attached()
        page.locator(".k-picker").get_by_role("button", name="1").click()
        expect(page.locator(".loadings thead")).not_to_contain_text(f"{noun} 2")
        with page.expect_download() as download:
            page.locator("#download-csv").click()
        scores = pd.read_csv(io.BytesIO(download.value.path().read_bytes()))
        assert scores["Student ID"][0] == "S1000" and scores[f"{noun} 1"].notna().all()
        assert scores.columns[-1] == f"{noun} 1"
    assert wcag_faults(page) == []

    choose(page, "Confirmatory factor analysis")
    expect(page.locator("#cfa-fit")).to_contain_text("on 19 df")  # the last model comes back
    page.get_by_role("button", name="Change the model").click()
    page.get_by_role("button", name="The class's topics").click()
    expect(page.get_by_label("Name of factor 1")).to_have_value("Algebra")
    page.get_by_role("button", name="The 2 factors found in these marks").click()
    expect(page.locator(".model-table input:checked")).to_have_count(8)
