"""Ordinary and awkward classes, through the result, its words, its tables and its figures."""

import csv
import json
import re
import unicodedata
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from plotly.io.json import to_json_plotly

import core
from cohortlens.cli import main
from cohortlens.report.implications import as_text, sheets, student_sheets
from cohortlens.report.spreadsheets import as_csv, as_xlsx
from components.implications.answer import answer
from components.implications.behind import Picked, behind_card
from components.implications.graph import graph
from components.implications.scene import scene
from components.implications.table import rule_table
from components.implications.trees import tree_drawing
from components.implications.view import usual_view
from core.examples import EXAMPLES
from core.gradebook.frames import from_frame
from core.implication.result import TREES, Implications
from core.implication.rules import Sieve
from core.implication.wording import why_empty

SAMPLES = sorted(path for path in (Path(__file__).parents[2] / "samples").iterdir() if path.suffix != ".json")


def viewed(book, **options):
    result = core.analyse(book, "sia", **options)
    summary, arrays = result.pack()
    stored = Implications.unpack(json.loads(json.dumps(summary, allow_nan=False)), arrays)
    assert json.dumps(stored.to_dict(), allow_nan=False) == json.dumps(result.to_dict())
    return usual_view(book, stored)


def show_everything(view):
    result = view.result
    picks = [Picked((0, 1)), *(Picked((), name, 1) for name in TREES if result.trees[name].levels)]
    parts = [
        answer(view),
        graph(replace(view, focus=1)),
        rule_table(view, column=1),
        *(tree_drawing(result, name) for name in TREES),
        *(behind_card(view, picked, None) for picked in picks),
    ]
    tables = sheets(view) | student_sheets(view, picks[-1])
    assert all(as_csv({name: columns}) for name, columns in tables.items())
    assert "nan" not in (as_text(view) + to_json_plotly(parts)).replace('"', " ").replace(".", " ").split()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)
def test_every_sample_export(path):
    show_everything(viewed(core.read_gradebook(path)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("marks", ["pass", "graded", "ranks", "bands", "fuzzy"])
@pytest.mark.parametrize("students", [2, 3, 5, 12])
def test_tiny_classes_with_twins_constants_and_blanks(marks, students):
    generator = np.random.default_rng(students)
    scores = generator.integers(-3, 10, (students, 8)).astype(float)
    scores[:, 1], scores[:, 2] = scores[:, 0], 4
    scores[:, 4:][generator.random((students, 4)) < 0.5] = np.nan
    measure = {2: "intensity", 3: "entropic", 5: "confidence", 12: "implifiance"}[students]
    show_everything(
        viewed(from_frame(scores), marks=marks, measure=measure, law="binomial", threshold=0.5, confidence=0)
    )


@pytest.mark.filterwarnings("error")
def test_a_table_of_categories_alone():
    view = viewed(from_frame(pd.DataFrame({"Pet": ["cat", "dog"] * 12, "Walks": ["no", "yes"] * 12})))
    show_everything(view)
    assert "All 12 who had “dog” on “Pet” also had “yes” on “Walks”" in as_text(view)


@pytest.fixture(scope="module")
def quiz():
    return viewed(core.read_gradebook(EXAMPLES["quiz"].make()))


def arrows(drawn):
    return sum(edge["down"] + edge["up"] for edge in drawn.edges)


def test_the_graph_points_down_keeps_its_boxes_apart_and_hides_nothing_beyond_ability(quiz):
    drawn = scene(quiz)
    assert quiz.rules.beyond[quiz.rules.transitive].any()
    assert sum(edge["beyond"] for edge in drawn.edges) == quiz.rules.beyond.sum()
    assert arrows(scene(replace(quiz, draw="every"))) == len(quiz.rules) > 3 * arrows(drawn)
    means = dict(zip(*map(quiz.result.to_dict().get, ("variables", "means")), strict=True))
    for edge in drawn.edges:
        upper, lower = drawn.nodes[edge["upper"]], drawn.nodes[edge["lower"]]
        assert upper["y"] < lower["y"]
        assert means[upper["id"]] <= means[lower["id"]]
        for x, y in edge["points"][1:-1]:
            assert not any(
                abs(x - n["x"]) < drawn.box[0] / 2 and abs(y - n["y"]) <= drawn.box[1] / 2
                for n in drawn.nodes
            )
    for one, other in combinations(drawn.nodes, 2):
        assert one["y"] != other["y"] or abs(one["x"] - other["x"]) > drawn.box[0]


def test_a_crowded_graph_draws_its_clearest_rules_and_any_item_that_is_followed():
    generator = np.random.default_rng(0)
    lead = generator.normal(size=(1500, 1)) + generator.normal(size=(1500, 12)).repeat(10, axis=1)
    view = viewed(from_frame(lead + generator.normal(size=120) + generator.logistic(size=lead.shape) > 0))
    drawn = scene(view)
    assert drawn.width <= 1150
    assert all(edge["beyond"] for edge in drawn.edges)
    assert f"the table has {len(view.rules) - arrows(drawn):,} more" in drawn.sentence
    names, shown = [variable.name for variable in view.result.variables], {node["id"] for node in drawn.nodes}
    missing = next(premise for premise in view.rules.premises.tolist() if names[premise] not in shown)
    followed = scene(replace(view, focus=missing)).nodes
    assert [node["id"] for node in followed if node["chosen"]] == [names[missing]]


def test_a_large_class_tells_its_rules_and_levels_apart_though_intensities_round_to_one():
    generator = np.random.default_rng(0)
    lead = 2 * generator.normal(size=(3000, 1)) + np.linspace(-2, 2, 8)
    view = viewed(from_frame(lead + generator.logistic(size=lead.shape) > 0))
    assert (view.result.strength[view.rules.premises, view.rules.conclusions] > 0.9999).all()
    drawn = graph(replace(view, draw="every"))["scene"]
    assert (drawn["usualKind"], graph(viewed(from_frame(view.book.scores[:30])))["scene"]["usualKind"]) == (
        "confidence",
        "strength",
    )
    assert len({edge["confidence"]["stroke"] for edge in drawn["edges"]}) > 2
    first = rule_table(view, column=2)["rows"][0]
    power = round(view.result.pairs.log_tail[first["chain"]] / np.log(10))
    assert unicodedata.normalize("NFKC", first["cells"][2]) == f"1 − 10−{-power}"
    assert len({level["value"] for level in tree_drawing(view.result, "cohesion")["levels"]}) == 7


def test_the_table_is_sorted_and_paged_and_every_cut_is_counted(quiz):
    pages = [rule_table(quiz, page, column=4, reverse=True) for page in range(rule_table(quiz)["pages"])]
    against = [int(row["cells"][4]) for page in pages for row in page["rows"]]
    assert (len(against), against) == (len(quiz.rules), sorted(against, reverse=True))
    assert rule_table(quiz, 99)["range"] == "57 to 57 of 57"
    for cut, text in enumerate(tree_drawing(quiz.result, "cohesion")["cuts"]):
        sizes = np.bincount(quiz.result.trees["cohesion"].cut(cut))
        assert [*map(int, re.findall(r"\d+", text)), 0][:2] == [(sizes > 1).sum(), (sizes == 1).sum()]


def test_rules_among_unrelated_items_are_put_down_to_chance():
    findings = [
        core.analyse(np.random.default_rng(seed).random((30, 30)) < 0.5, "sia").finding()
        for seed in range(10)
    ]
    assert sum("chance" in finding or "No rule" in finding for finding in findings) >= 8


def test_counter_examples_are_named(quiz):
    row = next(csv.DictReader(as_csv(sheets(quiz)).decode("utf-8-sig").splitlines()))
    marks = dict(zip((item.name for item in quiz.book.items), quiz.book.scores.T, strict=True))
    against = np.array(quiz.book.students)[marks[row["Premise"]] > marks[row["Conclusion"]]]
    assert row["Counter-examples by name"].split(" · ") == sorted(against)
    assert row["Counter-examples"] == "3"
    assert as_xlsx(sheets(quiz)).startswith(b"PK")


@pytest.mark.parametrize(
    "query",
    [
        {"chain": "0"},
        {"chain": "0-0"},
        {"chain": "0-12"},
        {"chain": "a-b"},
        {"tree": "cohesion", "level": "0"},
        {"tree": "oak", "level": "1"},
    ],
)
def test_an_address_that_names_no_path_or_level_picks_nothing(quiz, query):
    assert Picked.parse(quiz, query) is None
    assert Picked.parse(quiz, Picked((3, 0, 1)).query()) == Picked((3, 0, 1))


def test_an_empty_graph_says_why(quiz):
    perfect = core.analyse(np.repeat([[1.0, 1], [0, 0]], 3, axis=0), "sia")
    assert "without a single counter-example could reach only 0.78" in why_empty(perfect, Sieve())
    graded = core.analyse(core.read_gradebook(EXAMPLES["groups"].make()), "sia", marks="graded")
    assert "count marks as passed or not" in why_empty(graded, Sieve())
    assert "Lower the least confidence" in why_empty(quiz.result, Sieve(confidence=1.01))


def test_a_downloads_recipe_gives_the_rules_that_it_lists(quiz):
    view = replace(quiz, sieve=Sieve(0.99, 0.9))
    recipe = json.loads(
        dict(zip(*(column.values for column in sheets(view)["About"]), strict=True))["Recipe"]
    )
    again = core.analyse(quiz.book, recipe["method"], **recipe["options"])
    assert len(again.rules()) == len(view.rules) < len(quiz.rules)


def test_the_command_line_takes_a_pass_mark(samples, capsys):
    main(
        [
            "run",
            "sia",
            str(samples / "canvas_gradebook.csv"),
            "--pass-mark",
            "55",
            "--law",
            "normal",
            "--json",
        ]
    )
    found = json.loads(capsys.readouterr().out)
    assert (found["pass_mark"], found["recipe"]["options"]["law"]) == (55, "normal")
