"""What the implicative graph shows and where, in pixels."""

import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np

from components.implications.layers import lay_out
from components.implications.view import View, share_text
from components.theme import NEUTRAL
from core.arrays import Ints, Mask
from core.gradebook.model import counted
from core.implication.rules import Rules
from core.implication.wording import rule_sentence

# By threshold. The dashes tell them apart in grey, too.
STROKES = (("#d55e00", ""), ("#009e73", "9 3"), ("#1a7fc1", "5 4"), ("#8672d6", "2 4"))
_BELOW_ALL = (NEUTRAL, "")
_ROOM = {True: (36, 50), False: (100, 250)}  # nodes and arrows, by whether only the clearest are wanted
_TANGLED = 1_150  # a graph wider than this is mostly passing lines
_WIDTH, _MARGIN, _GAP, _ROW_GAP = 940, 12, 30, 50
_LETTERS, _LETTER, _LINE = 21, 7.0, 15

type Drawn = dict[str, Any]


@dataclass(frozen=True)
class Scene:
    """Nodes and edges are plain JSON values."""

    width: float
    height: float
    box: tuple[float, float]
    nodes: list[Drawn]
    edges: list[Drawn]
    legends: dict[str, list[Drawn]]
    sentence: str


def scene(view: View) -> Scene:
    """Of a view that has rules."""
    for own_first in (False, True):
        drawn, spanned = _chosen(view, own_first)
        while (found := _scene(view, drawn, spanned)).width > _TANGLED and view.draw == "clearest":
            drawn, spanned = drawn[: len(drawn) * 4 // 5], 0
        if view.focus is None or any(node["chosen"] for node in found.nodes):
            break
    return found


def _scene(view: View, drawn: list[int], spanned: int) -> Scene:
    result, rules = view.result, view.rules
    ends = list(zip(rules.premises[drawn].tolist(), rules.conclusions[drawn].tolist(), strict=True))
    variables = sorted({end for pair in ends for end in pair}, key=lambda each: (result.means[each], each))
    # A rule and its converse share one edge.
    links: dict[tuple[int, int], list[int]] = {}
    for at, pair in enumerate(ends):
        upper, lower = sorted(map(variables.index, pair))
        links.setdefault((upper, lower), []).append(at)

    lines = [_wrapped(view, variable) for variable in variables]
    width = max(max(len(line) for each in lines for line in each) * _LETTER + 16, 72)
    height = (max(map(len, lines)) + 1) * _LINE + 9
    layers = lay_out(len(variables), list(links), width + _GAP, _WIDTH)
    tops = [_MARGIN + row * (height + _ROW_GAP) for row in range(max(layers.rows) + 1)]
    lit = _lit(view)
    nodes = [
        {
            "id": result.variables[variable].name,
            "x": round(centre),
            "y": tops[row] + height / 2,
            "lines": text,
            "note": share_text(result.means[variable]),
            "title": view.label(variable),
            "faded": bool(lit) and not any(variable in side for side in lit),
            "chosen": variable == view.focus,
        }
        for variable, centre, row, text in zip(variables, layers.centres, layers.rows, lines, strict=True)
    ]

    edges = []
    for ((upper, lower), places), passage in zip(links.items(), layers.passages, strict=True):
        premise, conclusion = ends[places[0]]
        points = [[nodes[upper]["x"], nodes[upper]["y"] + height / 2]]
        for x, top in zip(passage, tops[layers.rows[upper] + 1 :], strict=False):
            points += [[round(x), top], [round(x), top + height]]
        points.append([nodes[lower]["x"], nodes[lower]["y"] - height / 2])
        strength, confidence = (
            result.strength[premise, conclusion],
            result.pairs.confidence[premise, conclusion],
        )
        edges.append(
            {
                "upper": upper,
                "lower": lower,
                "rule": [premise, conclusion],
                "points": points,
                "down": any(ends[at][0] == variables[upper] for at in places),
                "up": any(ends[at][0] == variables[lower] for at in places),
                "beyond": bool(rules.beyond[drawn[places[0]]]),
                "strength": {
                    "text": ">0.99" if strength >= 0.995 else f"{strength:.2f}",
                    "stroke": _stroke(view, strength),
                },
                "confidence": {"text": share_text(confidence), "stroke": _stroke(view, confidence)},
                "title": rule_sentence(result, premise, conclusion),
                "faded": bool(lit) and not any({premise, conclusion} <= side for side in lit),
            }
        )
    _fan_out(edges, width)
    size = layers.width, tops[-1] + height + _MARGIN
    sentence = _sentence(view, drawn, spanned)
    return Scene(*size, (width, height), nodes, edges, _legends(view, edges), sentence)


def _stroke(view: View, value: float) -> tuple[str, str]:
    """That of the highest threshold which the value passes."""
    passed = [(each, STROKES[at]) for at, each in enumerate(view.thresholds) if each and value > each]
    return max(passed)[1] if passed else _BELOW_ALL


def _legends(view: View, edges: list[Drawn]) -> dict[str, list[Drawn]]:
    """For arrows that are coloured by the measure, and by confidence."""
    used = sorted(((each, STROKES[at]) for at, each in enumerate(view.thresholds) if each), reverse=True)
    lower = any(edge["confidence"]["stroke"] == _BELOW_ALL for edge in edges)
    return {
        "strength": [{"text": f"{view.measure} > {each:g}", "stroke": stroke} for each, stroke in used],
        "confidence": [{"text": f"Holds for > {100 * each:g}%", "stroke": stroke} for each, stroke in used]
        + [{"text": "For fewer", "stroke": _BELOW_ALL}] * lower,
    }


def _chosen(view: View, own_first: bool) -> tuple[list[int], int]:
    """The rules to draw, the most telling or the focus's own first, and how many others they span."""
    rules, (most_nodes, most_arrows) = view.rules, _ROOM[view.draw == "clearest"]
    order = np.arange(len(rules))
    if view.draw == "clearest" and np.count_nonzero(rules.beyond) > most_arrows:
        order = order[rules.beyond]
    if own_first:
        order = ((rules.premises != view.focus) & (rules.conclusions != view.focus)).argsort(kind="stable")
    members = _first_variables(rules, order, most_nodes)
    among = order[members[rules.premises[order]] & members[rules.conclusions[order]]]
    part = Rules(rules.premises[among], rules.conclusions[among], rules.beyond[among], rules.means)
    direct = among if view.draw == "every" else among[part.beyond | ~part.transitive]
    return direct[:most_arrows].tolist(), len(among) - len(direct) if len(direct) <= most_arrows else 0


def _first_variables(rules: Rules, order: Ints, most: int) -> Mask:
    """As many as there is room for, in the order in which these rules name them."""
    named = np.column_stack([rules.premises, rules.conclusions])[order].ravel()
    variables, firsts = np.unique(named, return_index=True)
    return np.isin(np.arange(len(rules.means)), variables[firsts.argsort()[:most]])


def _sentence(view: View, drawn: list[int], spanned: int) -> str:
    rules, size = view.rules, len(view.result.variables)
    if view.sieve.both_ways or not view.result.whole_items:
        lines = [
            "An arrow says that most students at its start are also at its end. The rarer end is on top."
        ]
    else:
        lines = [
            "An arrow runs from a harder item to an easier: most who managed the first managed the second."
        ]
    lines.append("It does not show that one is needed for the other.")
    if rules.beyond[drawn].any():
        lines.append("Thick arrows are closer links than general ability explains.")
    if spanned:
        lines.append(f"Hidden: {counted(spanned, 'rule')} that a chain of arrows already spans.")
    if rest := len(rules) - len(drawn) - spanned:
        lines.append(f"Only the clearest {len(drawn)} are drawn: the table has {rest:,} more.")
    if alone := size - len(np.union1d(rules.premises, rules.conclusions)):
        lines.append(f"{alone:,} of the {size:,} items {'is' if alone == 1 else 'are'} in no rule.")
    return " ".join(lines)


def _lit(view: View) -> list[set[int]]:
    """The focus with its ancestors, and with its descendants."""
    return (
        [] if view.focus is None else [{view.focus, *side.tolist()} for side in view.rules.cone(view.focus)]
    )


def _wrapped(view: View, variable: int) -> list[str]:
    """At most three lines. Long names often differ only at their end, so the middle is left out."""
    label = view.label(variable)
    lines = textwrap.wrap(label, _LETTERS) or [""]
    if len(lines) <= 3:
        return lines
    return [lines[0], lines[1][: _LETTERS - 1].rstrip() + "…", label[-_LETTERS:].strip()]


def _fan_out(edges: list[Drawn], width: float) -> None:
    """Spread the edges that meet a node along its side, in the order in which they arrive."""
    for side, end, next_in in (("upper", 0, 1), ("lower", -1, -2)):
        for node in {edge[side] for edge in edges}:
            meeting = sorted(
                (edge["points"] for edge in edges if edge[side] == node),
                key=lambda points: points[next_in][0],
            )
            step = min(22, (width - 10) / len(meeting))
            for at, points in enumerate(meeting):
                points[end][0] += round((at - (len(meeting) - 1) / 2) * step)
