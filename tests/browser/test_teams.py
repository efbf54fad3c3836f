import csv
import re

from playwright.sync_api import expect

import core
from tests.browser.checks import fetched, wcag_faults


def open_teams(page, drop, path):
    drop(page, path.name, path.read_bytes(), "data")
    expect(page.locator(".reading")).to_be_visible()
    page.get_by_role("link", name="How do I group them?").click()
    expect(page.locator("#team-balance-card .point").first).to_be_attached()


def team_of(page, name):
    return page.locator(".team", has_text=name).locator("h3")


def add_rule(page, kind, *names):
    for label, name in zip(("A student", "Another student"), names, strict=True):
        page.get_by_placeholder(label, exact=True).fill(name[:6])
        page.get_by_role("option", name=name).click()
    page.get_by_role("button", name=f"Keep {kind}", exact=True).click()
    expect(page.locator("#team-rules")).to_contain_text(f"Keep {kind}: {' and '.join(names)}")


def test_from_a_canvas_export_through_rules_and_moves_to_canvas_groups(page, drop, samples):
    open_teams(page, drop, samples / "canvas_gradebook.csv")
    expect(page.locator("#teams-answer h2")).to_have_text("24 students in 6 mixed teams of 4.")
    add_rule(page, "together", "Ashquist, Ines", "Garavel, Mina")
    expect(page.locator(".team", has_text="Ashquist")).to_contain_text("Garavel")

    elsewhere = page.locator(".team").filter(has_not_text="Ashquist").first
    new_team = elsewhere.locator("h3").inner_text()
    page.locator(".member", has_text="Ashquist").drag_to(elsewhere.locator("h3"))
    expect(page.locator("#team-moves")).to_contain_text("Team sizes now differ by more than one")
    expect(page.locator("#team-rules")).to_contain_text("A move by hand broke it")

    page.locator(".member", has_text="Garavel").press("Enter")
    assert wcag_faults(page) == []
    page.locator(".team", has_text="Ashquist").locator(".member").last.press("Enter")
    expect(page.locator("#teams-answer")).to_contain_text("Every rule is kept")
    expect(page.locator(".member", has_text="Garavel")).to_be_focused()

    page.get_by_role("link", name="How do I group them?").click()
    page.reload()
    expect(page.locator("#team-moves")).to_contain_text("You moved 3 students")
    expect(team_of(page, "Garavel")).to_have_text(new_team)
    rows = list(csv.DictReader(fetched(page, "#download-canvas").decode().splitlines()))
    groups = {row["canvas_user_id"]: row["group_name"] for row in rows}
    assert (len(groups), groups["33261"]) == (24, new_team)
    assert re.search(f"{new_team}</h2><ul><li>Ashquist, Ines", fetched(page, "#download-sheet").decode())

    page.get_by_label("Within each “Section”").check()
    expect(page.locator(".team").first).to_contain_text("Section 1")
    page.get_by_role("link", name="Open those teams").click()
    page.get_by_role("button", name="Undo all moves").click()
    expect(page.locator("#teams-answer h2")).to_have_text("24 students in 6 mixed teams of 4.")


def test_from_a_moodle_export_to_alike_teams_in_the_dark(open_page, served, drop, samples):
    page, book = open_page(served, color_scheme="dark"), core.read_gradebook(samples / "moodle_grades.csv")
    open_teams(page, drop, samples / "moodle_grades.csv")
    page.get_by_label("Team size").fill("3")
    expect(page.locator(".team")).to_have_count(7)
    page.get_by_role("combobox", name="Kind of team").click()
    page.get_by_role("option", name="Alike").click()
    expect(page.locator("#teams-answer h2")).to_have_text("22 students in 7 alike teams of 3 or 4.")
    rows = csv.DictReader(fetched(page, "#download-csv").decode("utf-8-sig").splitlines())
    labels = core.analyse(book, "teams", size=3, mode="alike").labels
    assert rows.fieldnames == ["Team", "Student", "ID number", "Email address"]
    assert {row["Email address"]: row["Team"] for row in rows} == {
        address: f"Team {team + 1}"
        for address, team in zip(book.identifiers["Email address"], labels, strict=True)
    }

    page.get_by_role("button", name="Other teams").press("Enter")
    other = core.analyse(book, "teams", size=3, mode="alike", seed=1)
    expect(page.locator("#team-balance-sentence")).to_have_text(other.balance.sentence("alike"))
    page.get_by_text("More settings").click()
    expect(page.get_by_label("Seed")).to_have_value("1")
    answers = []
    page.on("response", lambda response: "_dash-update" in response.url and answers.append(response))
    add_rule(page, "apart", "Thea Brinovane", "Pavo Caldolby")
    sent = "".join(answer.text() for answer in list(answers) if answer.status == 200)
    assert "Keep apart" in sent
    assert not [key for key in book.student_keys if key in sent]
    page.get_by_label("Find a student").fill("brinovane")
    expect(page.locator(".team")).to_have_count(1)
    assert wcag_faults(page) == []
    page.get_by_label("Hide names").check()
    expect(page.locator("#team-rules")).to_contain_text("Keep apart: Student")
    expect(page.locator(".member")).to_have_count(22)
    assert not [name for name in book.students if name in page.content()]
