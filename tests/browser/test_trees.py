import csv
import io

import numpy as np
import openpyxl
import pandas as pd
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import core
from benchmarks.simulated_shapes import simulate_shape


def choose(page, title):
    page.locator("#method").click()
    page.get_by_role("option", name=title).click()


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path().read_bytes()


def violations(page):
    return [violation["id"] for violation in Axe().run(page).response["violations"]]


def test_both_trees_are_cut_by_mouse_and_keyboard(canvas_page, samples, finished):
    page, book = canvas_page, core.read_gradebook(samples / "canvas_gradebook.csv")
    choose(page, "Hierarchical")
    expect(page.locator("#student-tree-card .ytick")).to_have_count(24)
    finished(page)
    k, cut = core.analyse(book, "hierarchical").k, page.get_by_role("slider", name="Clusters of students")
    expect(cut).to_have_attribute("aria-valuenow", str(k))
    cut.focus()
    for more in (1, 2):
        page.keyboard.press("ArrowRight")
        expect(page.locator(".cluster")).to_have_count(k + more)
        expect(page.locator("#student-tree-sentence")).to_contain_text(f"leaves {k + more} ")

    line = page.locator("#student-tree-card .shapelayer path").first
    cut.scroll_into_view_if_needed()
    track, start = cut.bounding_box(), line.bounding_box()
    page.mouse.move(start["x"], track["y"] + 15)
    page.mouse.down()
    page.mouse.move(track["x"] + track["width"], track["y"] + 15, steps=3)
    page.mouse.up()
    expect(page.locator(".k-picker [aria-pressed=true]")).to_have_text("8")
    expect(page.locator(".cluster")).to_have_count(8)
    page.locator(".k-picker button", has_text="3").click()
    expect(cut).to_have_attribute("aria-valuenow", "3")

    page.get_by_role("slider", name="Groups of items").focus()
    page.keyboard.press("End")
    expect(page.locator("#item-tree-groups li")).to_have_count(8)
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#item-tree-groups li")).to_have_count(7)
    expect(page.locator(".cluster")).to_have_count(3)
    labels = core.analyse(book, "hierarchical", item_k=7, checks=False).to_dict()["item_labels"]
    expected = {item.name: f"Item group {label + 1}" for item, label in zip(book.items, labels, strict=True)}
    table = downloaded(page, page.get_by_role("link", name="Download the groups of items as CSV"))
    assert dict(list(csv.reader(table.decode("utf-8-sig").splitlines()))[1:]) == expected
    workbook = openpyxl.load_workbook(io.BytesIO(downloaded(page, page.locator("#download-xlsx"))))
    assert dict(list(workbook["Item groups"].values)[1:]) == expected
    assert violations(page) == []


def test_rings_are_groups_on_the_graph(page, drop, finished):
    marks = pd.DataFrame(simulate_shape("two rings", 300, 0).scores).add_prefix("Task ")
    marks.insert(0, "Student", np.char.add("Learner ", np.arange(300).astype(str)))
    drop(page, "rings.csv", marks.to_csv(index=False).encode(), "clusters")
    finished(page)
    choose(page, "Spectral")
    expect(page.locator("#embedding-card .point")).to_have_count(300)
    expect(page.locator("#clusters-answer h2")).to_have_text("This class has 2 distinct groups.")
    expect(page.locator("#look-alikes-card .ytitle")).to_contain_text("Ease of the cut")
    expect(page.locator("#eigengaps-sentence")).to_contain_text("it prefers 2")

    choose(page, "Markov (MCL)")
    expect(page.locator("#inflation-sentence")).to_contain_text("gives the 2 clusters shown")
    page.get_by_text("More settings", exact=True).click()
    page.get_by_role("textbox", name="Inflation").fill("1.3")
    expect(page.locator("#inflation-sentence")).to_contain_text("An inflation of 1.3 gives")
    expect(page.locator(".k-picker button")).to_have_count(1)
    expect(page.locator("#clusters-answer h2")).to_contain_text("the clusters shown are not those groups")
    finished(page)
    assert violations(page) == []
