import csv
import json
import re
import subprocess
import sys

import numpy as np
from playwright.sync_api import expect

import core
from tests.browser.checks import charts_at_rest, fetched, tab_to, wcag_faults

CALLBACK = re.compile("/_dash-update-component")


def roster_rows(page):
    return page.locator("#roster .ag-row[row-id] [col-id=c0]")


def click_point(page, selector):
    """Plotly lays a sheet over its points, so the click goes by position."""
    point = page.locator(selector).first
    charts_at_rest(page)
    point.scroll_into_view_if_needed()
    box = point.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=50)


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path().read_bytes()


def test_from_a_dropped_export_to_the_downloaded_roster(canvas_page, samples):
    page = canvas_page
    result = core.analyse(core.read_gradebook(samples / "canvas_gradebook.csv"), "kmeans")
    expect(page.locator(".reading")).to_contain_text("Canvas gradebook: 24 students, 8 items, 11 blanks")
    expect(page.locator("#clusters-answer h2")).to_have_text(result.verdict.headline)
    expect(page.locator(".cluster")).to_have_count(result.k)
    expect(page.locator("#voronoi-card .js-fill")).to_have_count(result.k)
    expect(page.locator("#profiles-card .ytick").first).to_contain_text("Homework 1 /10")

    click_point(page, "#elbow-card .trace:has(.js-line) .point >> nth=4")
    expect(page.locator(".cluster")).to_have_count(5)
    expect(page.locator("#voronoi-card .js-fill")).to_have_count(5)
    expect(page.locator(".k-picker [aria-pressed=true]")).to_have_text("5")
    expect(page.locator("#criteria-card .shapelayer path").nth(4)).to_have_css("opacity", "1")

    page.locator(".cluster input").first.fill("Ready for more")
    page.keyboard.press("Enter")
    expect(page.locator("#voronoi-card .legend")).to_contain_text("Ready for more")
    expect(page.locator("#roster")).to_contain_text("Ready for more")

    page.reload()
    expect(page.locator(".cluster")).to_have_count(5)
    expect(page.locator(".cluster input").first).to_have_value("Ready for more")
    rows = list(
        csv.DictReader(downloaded(page, page.locator("#download-csv")).decode("utf-8-sig").splitlines())
    )
    assert [row["Cluster"] == "Ready for more" for row in rows] == (result.solution(5).labels == 0).tolist()
    assert rows[0]["SIS User ID"] == "00230674"
    assert downloaded(page, page.locator("#download-xlsx")).startswith(b"PK")
    assert downloaded(page, page.locator("#voronoi-card [data-export=png]")).startswith(b"\x89PNG")
    assert b"Distortion" in downloaded(page, page.locator("#elbow-card [data-export=svg]"))


def test_real_test_scores_leave_ids_age_and_school_out(page, reference, finished):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a file").click()
    chooser.value.set_files(reference / "data" / "holzinger_swineford.csv")
    finished(page)
    expect(page.locator(".reading")).to_contain_text("301 students, 9 items")
    expect(page.locator("#profiles-card .ytick")).to_have_text([f"x{number}" for number in range(1, 10)])


def test_an_example_opens_with_one_click(page, finished):
    title = "A right/wrong quiz"
    page.locator(".example", has_text=title).click()
    finished(page)
    expect(page.locator(".page-head")).to_contain_text(f"{title}Simulated")
    page.go_back()
    expect(page.locator(".findings")).to_be_visible()
    page.go_back()
    expect(page.locator("#drop-zone")).to_be_visible()


def test_settings_run_again_and_a_bad_one_is_named(canvas_page):
    page = canvas_page
    page.get_by_label("Numbers of clusters: to").fill("4")
    expect(page.locator(".k-picker button")).to_have_text(["1", "2", "3", "4"])
    page.get_by_role("button", name="All 8").click()
    page.get_by_role("button", name="None").click()
    expect(page.locator("#settings-error")).to_contain_text("No item is ticked")
    page.get_by_role("button", name="All", exact=True).click()
    page.locator(".item-list").get_by_text("Midterm").click()
    page.keyboard.press("Escape")
    expect(page.locator("#profiles-card .ytick")).to_have_count(7)
    expect(page.locator("#items-count")).to_have_text("7 of 8")
    page.get_by_label("Numbers of clusters: from").fill("30")
    expect(page.locator("#settings-error")).to_contain_text("smaller number first")
    page.get_by_label("Numbers of clusters: to").fill("31")
    expect(page.locator("#job-outcome")).to_contain_text("only 24 students")
    expect(page.locator("#clusters-results")).to_be_hidden()
    expect(page.get_by_role("button", name="Try again")).to_have_count(0)
    assert wcag_faults(page) == []
    page.get_by_label("Numbers of clusters: from").fill("2")
    expect(page.locator("#cautions")).to_contain_text("k stops at 24")


def test_the_map_steps_through_and_takes_items_as_axes(canvas_page):
    page, sentence = canvas_page, canvas_page.locator("#voronoi-sentence")
    page.get_by_role("button", name="Step through").click()
    expect(sentence).to_contain_text("Step 1 of")
    steps = int(re.search(r"of (\d+)", sentence.inner_text())[1])
    for step in range(2, steps + 1):
        page.keyboard.press("Enter")
        expect(sentence).to_contain_text(f"Step {step} of {steps}. {'Refit' if step % 2 else 'Assign'}")
    expect(sentence).to_contain_text("this is the result")
    page.get_by_role("button", name="Done").click()
    page.locator("#axis-across").click()
    page.get_by_role("option", name="Midterm").click()
    expect(page.locator("#voronoi-card .xtitle")).to_have_text("Midterm /50")
    expect(sentence).to_contain_text("Not drawn")


def test_every_k_is_drawn_without_waiting_for_the_server(canvas_page):
    page = canvas_page
    page.wait_for_function("() => dash_component_api.getLayout('k-ahead').props.sent?.choices.length == 8")
    held = []
    page.route(CALLBACK, lambda route: held.append(route))
    for k in (5, 2):
        with page.expect_request(CALLBACK):
            page.locator(".k-picker button").nth(k - 1).click()
        expect(page.locator(".cluster")).to_have_count(k)
        expect(page.locator("#voronoi-card .js-fill")).to_have_count(k)
        assert page.locator("#download-csv").get_attribute("href").endswith(f"k={k}")

    # An answer that was asked for with names on must not land on the page without them.
    late, name = held[-1].fetch(), page.locator("#roster [row-id='0'] [col-id=c0]").inner_text()
    assert name.split(",")[0].split()[0] in late.text()
    page.route(CALLBACK, lambda route: route.continue_())
    page.get_by_role("switch", name="Hide names").click()
    expect(page.locator("#roster [row-id='0'] [col-id=c0]")).to_contain_text("Student ")
    held[-1].fulfill(response=late)
    charts_at_rest(page)
    assert name not in page.content()


def test_clusters_by_keyboard_to_a_recipe_that_repeats_them(canvas_page, samples, tmp_path):
    page = canvas_page

    def reach(target, key="Enter"):
        tab_to(page, target)
        page.keyboard.press(key)

    reach(page.get_by_role("link", name="Skip to the page"))
    expect(page.locator("#top")).to_be_focused()
    reach(page.locator("#method"), "ArrowDown")
    for title in ("Automatic", "k-means"):
        expect(page.get_by_role("option", name=title, exact=True)).to_be_visible()
        page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".answer")).not_to_contain_text("Algorithm:")
    expect(page.locator("#method")).to_be_focused()
    expect(page.locator("#method")).to_have_value("k-means")
    reach(page.locator("#items-count"))
    reach(page.get_by_role("checkbox", name="Midterm"), "Space")
    assert wcag_faults(page) == []
    page.keyboard.press("Escape")
    expect(page.locator("#profiles-card .ytick")).to_have_count(7)
    reach(page.locator(".cluster input").first, "End")
    page.keyboard.type("x\n")
    expect(page.locator("#roster")).to_contain_text("1x")
    reach(page.locator(".cluster button").first)
    expect(page.locator("#roster-sentence")).to_contain_text("1x is listed")
    reach(page.locator("#voronoi-card summary"))
    sizes = page.locator("#voronoi-card td:nth-child(2)")
    expect(sizes).not_to_have_count(0)

    (recipe := tmp_path / "recipe.json").write_bytes(fetched(page, "a[href$='recipe.json']"))
    again = ["run", "--recipe", recipe, samples / "canvas_gradebook.csv", "--json"]
    labels = json.loads(subprocess.check_output([sys.executable, "-m", "cohortlens", *again]))["labels"]
    assert [str(labels.count(label)) for label in range(max(labels) + 1)] == sizes.all_inner_texts()


def test_a_selection_shows_everywhere(canvas_page):
    page = canvas_page
    members = page.locator(".cluster button").first
    size = int(members.inner_text().split()[0])
    members.click()
    expect(roster_rows(page)).to_have_count(size)
    page.get_by_role("button", name="Show everyone").click()
    page.get_by_label("Find a student").fill("garavel")
    expect(roster_rows(page)).to_have_text(["Garavel, Mina"])
    roster_rows(page).first.click()
    card = page.locator(".student-card")
    expect(card).to_contain_text(re.compile(r"Garavel, Mina.*% of resampled.*1 blank.*Midterm /50excused"))
    expect(page.locator("#voronoi-card .legend")).to_contain_text("Selected")
    page.keyboard.press("Escape")
    expect(card).to_have_count(0)
    click_point(page, "#voronoi-card .trace:has(.point) .point")
    expect(card).to_be_visible()


def test_the_filter_holds_on_every_page(canvas_page):
    page = canvas_page
    page.locator(".filter").click()
    page.get_by_role("option", name="Section 2").click()
    expect(roster_rows(page).first).to_have_text("Brinerith, Jörg")
    expect(roster_rows(page)).to_have_count(12)
    page.get_by_role("link", name="Was my file read correctly?").click()
    expect(page.locator("#table .ag-row[row-id] [col-id=c0]")).to_have_count(12)
    page.get_by_role("switch", name="Hide names").click()
    answers = {"overview": "#overview-downloads", "blocks": "#blocks-answer h2", "compare": "#pair-answer h2"}
    for slug in ("overview", "factors", "blocks", "implications", "compare", "teams"):
        page.locator(f"nav a[href$='/{slug}']").click()
        expect(page.locator(answers.get(slug, f"#{slug}-answer h2"))).to_be_attached()
        expect(page.locator(".notice-error:visible")).to_have_count(0)


def test_what_a_guard_sets_aside_goes_back_with_one_click(page, drop, finished):
    lines = [
        f"Pupil {n},{4 + n % 7},{3 + n * 3 % 8},{5 + n * 5 % 6},{2 + n * 2 % 9},{9 if n == 3 else 10}"
        for n in range(20)
    ]
    drop(
        page,
        "guarded.csv",
        "\n".join(["Name,A /10,B /10,C /10,D /10,Taking part /10", *lines]).encode(),
        "clusters",
    )
    finished(page)
    expect(page.locator("#set-aside-card")).to_contain_text("Taking part")
    expect(page.locator("#profiles-card .ytick")).to_have_count(4)
    page.get_by_role("button", name="Put back").click()
    expect(page.locator("#profiles-card .ytick")).to_have_count(5)
    page.get_by_role("button", name="Set aside").click()
    expect(page.locator("#profiles-card .ytick")).to_have_count(4)


def test_hiding_names_hides_them_on_every_page(canvas_page, finished):
    page, names = canvas_page, re.compile("Ashquist|Garavel|Zelolby|Student, Test|33261")
    page.get_by_label("Hide names").check()
    expect(roster_rows(page).first).to_have_text("Student 01")
    page.reload()
    finished(page)
    assert not names.search(page.content())
    page.get_by_role("link", name="Was my file read correctly?").click()
    expect(page.locator("#table")).to_contain_text("Student 01")
    assert not names.search(page.locator("body").inner_text())


def test_markup_and_formulas_stay_text(page, drop, finished):
    names = [
        "<b>x</b>",
        "=SUM(A1)",
        '<a href=""https://example.com"">y</a>',
        *(f"Pupil {n}" for n in range(9)),
    ]
    lines = [f'"{name}",{2 + n % 7},{3 + n * 3 % 8},{1 + n * 5 % 9}' for n, name in enumerate(names)]
    drop(
        page, "<i>class.csv", "\n".join(["Name,<b>x</b>,=SUM(A1),Quiz 1.2 %{y}", *lines]).encode(), "clusters"
    )
    finished(page)
    expect(page.locator("h1")).to_have_text("<i>class")
    expect(page.locator("#profiles-card .ytick")).to_have_text(["<b>x</b>", "=SUM(A1)", "Quiz 1.2 %{y}"])
    expect(roster_rows(page).first).to_have_text("<b>x</b>")
    expect(page.locator("#roster [row-id='0'] [col-id=c5]")).to_have_text("1")
    page.locator(".cluster input").first.fill("<i>ours</i>")
    page.keyboard.press("Enter")
    expect(page.locator("#voronoi-card .legend")).to_contain_text("<i>ours</i>")
    expect(page.locator("#profiles-card .xtick").first).to_contain_text("<i>ours</i>")
    assert page.locator("#page b, #page i, #page svg a").count() == 0
    assert b"&lt;b&gt;x&lt;/b&gt;" in downloaded(
        page, page.locator("#profiles-card [data-export=svg]")
    ).replace(b"&#60;", b"&lt;").replace(b"&#62;", b"&gt;")


def test_sections_with_different_work_can_be_opened_one_by_one(page, drop, finished):
    marks = np.random.default_rng(0).integers(11, 20, (40, 8))
    marks[:20, 2] = marks[20:, 3] = 0
    lines = [f"Pupil {n},{'AB'[n // 20]},{','.join(map(str, row))}" for n, row in enumerate(marks)]
    drop(
        page,
        "sections.csv",
        "\n".join(["Name,Section," + ",".join(f"Task {n} /20" for n in range(8)), *lines]).encode(),
    )
    finished(page)
    expect(page.locator("#cautions")).to_contain_text("single marks of 40 students")
    expect(page.locator("#set-aside-card li")).to_have_count(2)
    page.get_by_role("button", name="Only Section: B").click()
    expect(roster_rows(page).first).to_have_text("Pupil 20")
    expect(page.locator("#set-aside-card")).to_contain_text("Task 3Everyone has zero")


def test_methods_side_by_side_and_help_in_place(canvas_page):
    page = canvas_page
    page.get_by_placeholder("Add a method").click()
    page.get_by_role("option", name="k-means", exact=True).click()
    expect(page.locator("#beside-charts")).to_contain_text("already shows k-means")
    page.get_by_role("option", name="Fuzzy c-means").click()
    page.keyboard.press("Escape")
    expect(page.locator("#beside-silhouette-card .legendtext")).to_have_text(["k-means", "Fuzzy c-means"])
    page.locator(".k-picker button").nth(3).click()
    expect(page.locator("#beside-labels-card .ytick", has_text="k =")).to_have_text(
        ["k-means, k = 4", "Fuzzy c-means, k = 4"]
    )
    text = downloaded(page, page.get_by_text("Download every method's labels")).decode("utf-8-sig")
    rows = [row for row in csv.DictReader(text.splitlines()) if row["Cluster"] != "Not placed"]
    assert [row["k-means"][-1] for row in rows] == [row["Cluster"][-1] for row in rows]
    assert len({row["Fuzzy c-means"] for row in rows}) == 4

    page.locator("#elbow-sentence").hover(position={"x": 20, "y": 10})
    expect(page.locator(".term-tip")).to_contain_text("The total squared distance")
    page.get_by_role("button", name="Explain the terms").press("Enter")
    expect(page.locator("dialog.terms > dl dt", has_text="Silhouette")).to_be_visible()
    page.get_by_text("All other terms").click()
    expect(page.get_by_text("like support vector machines")).to_be_visible()
