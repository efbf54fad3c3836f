"""What the cards of the analyses say, without a browser."""

import re

import numpy as np
import pandas as pd
import pytest
from plotly.io.json import to_json_plotly

import core
from components.clustering import answer, cards, curves
from components.clustering.view import View
from components.factors import exploratory
from components.factors.curves import scree_chart
from components.factors.loadings import loading_table
from components.form import method_form
from components.set_aside import keys_behind, set_aside_card
from components.tables import without_names
from core.clustering.exploration import Exploration
from core.gradebook.frames import from_frame
from core.gradebook.model import shortened
from core.registry import METHODS
from core.results import SetAside


def marks(students, factors=2):
    generator = np.random.default_rng(0)
    skills = generator.normal(size=(students, factors)).repeat(4, axis=1)
    return pd.DataFrame(50 + 8 * skills + generator.normal(0, 5, skills.shape)).add_prefix("Q")


def clustered(table, method="kmeans", **options):
    book = from_frame(table)
    exploration = Exploration(book, core.analyse(book, method, **options), 2)
    return View(exploration, book, exploration.default_names, None, None)


@pytest.mark.parametrize(("method", "restarts"), [("kmeans", True), ("hierarchical", False)])
def test_the_elbow_table_has_restarts_only_where_there_are_some(method, restarts):
    chart = curves.elbow_chart(core.analyse(marks(30), method, checks=False), 2)
    assert ("Restarts at the best" in chart.head) == restarts
    assert "0 of 0" not in str(chart.body)


def test_a_log_is_not_offered_factor_scores():
    def offered(method):
        return "Cluster on factors" in to_json_plotly(method_form([method], method, method.options(), []))

    assert offered(METHODS["kmeans"]) and not offered(METHODS["sequences"])


@pytest.mark.parametrize("factors", [0, 2])
def test_clusters_of_factor_scores_say_so_and_lead_back(factors):
    notes = to_json_plotly(answer.cautions(clustered(marks(40), factors=factors, checks=False), "back"))
    assert ("scores on 2 factors" in notes, '"href":"back"' in notes) == (bool(factors),) * 2


def test_five_students_get_no_claim_that_rests_on_a_comparison():
    view = clustered(marks(5))
    assert "stable" not in to_json_plotly(cards.cluster_cards(view)).lower()
    assert "look-alikes" not in curves.criteria_chart(view.exploration.result, 2).sentence
    result = core.analyse(marks(5), "factors")
    shown = exploratory.Shown(result, result.solution(), result.solution().names)
    assert "No item stands out" not in to_json_plotly(exploratory.answer(shown))
    assert "above chance" not in scree_chart(result, 1).sentence


def test_every_clearly_reversed_item_is_listed():
    table, backwards = marks(400, 4), ["Q0", "Q4", "Q8", "Q12"]
    table[backwards] = 100 - table[backwards]
    flags = core.analyse(table, "factors").review.flags
    assert {(flag.name, flag.fault) for flag in flags} == {(name, "backwards") for name in backwards}


@pytest.mark.parametrize("ending", ["", " (second attempt, handed in after the holidays)"])
def test_long_names_that_differ_in_their_last_number_stay_apart(ending):
    names = [f"{'Which of the following is true? ' * 4}Part {number}{ending}" for number in range(20)]
    assert len(set(loading_table(np.ones((20, 1)), names, ["Factor"]).labels)) == 20
    assert all(len(shortened(names[0], longest)) <= longest for longest in range(1, 200))


def test_a_button_puts_a_student_back_without_naming_them():
    book = core.read_gradebook(
        marks(12).rename(index="Zyx Quor{}".format).to_csv(index_label="Name").encode()
    )
    key = book.student_keys[3]
    page = to_json_plotly(
        set_aside_card(without_names(book), [SetAside("student", key, "Stopped", True)], [])
    )
    assert "quor" in key.lower() and "quor" not in page.lower()
    assert keys_behind(book, re.findall("[0-9a-f]{16}", page)) == [key]
