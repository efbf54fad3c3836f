"""Exchanging students between teams: first until the rules are kept, and then for the marks.

Both searches make one kind of move. A student goes to another team, perhaps with all who are tied to them,
and others come back until both teams have an allowed size again.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Floats32, Ints, Mask
from core.kernels import inner, kernel
from core.lanes import filled, load, total

_NOISE_STEPS = 400  # the search for kept rules cools over this many steps, and is then heated again
_LANES = 8
_ROUNDING = 1e-4  # of a sum of squares in float32, amply


class Seats(NamedTuple):
    """`home` is each student's team, and `team` the same with the move that is being tried.

    `limits` has for each team its least and greatest size, and the first and last + 1 team of its section.
    """

    home: Ints
    team: Ints
    members: Ints
    sizes: Ints
    limits: Ints


class Ties(NamedTuple):
    """Each rule from both sides, as (student, partner, 1 for together or -1 for apart), sorted by student."""

    starts: Ints
    links: Ints


class Move(NamedTuple):
    """Scratch space. `tally` holds _MOVED, _NET and _BROKEN."""

    students: Ints
    tally: Ints
    random: NDArray[np.uint64]


# How many students move, how many more the target team has for it, and how many more rules are broken.
_MOVED, _NET, _BROKEN = range(3)


def new_move(seats: Seats, seed: int) -> Move:
    return Move(np.empty(2 * seats.members.shape[1], np.int64), np.zeros(3, np.int64), np.array([seed], "u8"))


def padded(profiles: Floats) -> Floats32:
    """With zeros up to a whole number of vectors."""
    wider = np.zeros((len(profiles), -(-profiles.shape[1] // _LANES) * _LANES), np.float32)
    wider[:, : profiles.shape[1]] = profiles
    return wider


@kernel
def keep_rules(seats: Seats, ties: Ties, move: Move, patience: int, stop: Mask, best: Ints) -> None:
    """Leave in `best` the teams that broke the fewest rules, giving up after `patience` fruitless steps.

    This is a focused Metropolis search: it moves only students of a broken rule, and sometimes uphill.
    """
    links, broken = ties.links, 0
    # Every broken link is among the suspects, where one that has been mended stays until it is drawn.
    suspects, listed, count = np.empty(len(links), np.int64), np.zeros(len(links), np.bool_), 0
    for link in range(len(links)):
        broken += _is_broken(seats, links[link])
    for student in range(len(best)):
        count = _suspect(seats, ties, student, suspects, listed, count)
    broken //= 2
    fewest, saved, idle = broken, False, 0
    while broken and idle < patience and not stop[0]:
        place = _pick(move, count)
        link = suspects[place]
        if not _is_broken(seats, links[link]):
            count -= 1
            suspects[place], listed[link] = suspects[count], False
            continue
        idle += 1
        side = _pick(move, 2)
        student, target = links[link, side], seats.home[links[link, 1 - side]]
        source = seats.home[student]
        if target == source or _pick(move, 5) == 0:
            target = seats.limits[source, 2] + _pick(move, seats.limits[source, 3] - seats.limits[source, 2])
        if target == source:
            continue
        fits = _try(seats, ties, move, student, target, _pick(move, 2) == 0)
        harm = move.tally[_BROKEN]
        noise = 0.6 * (1 - idle % _NOISE_STEPS / _NOISE_STEPS) * min(4 * idle / patience + 0.1, 1.0)
        accepted = fits and harm <= -noise * np.log(_uniform(move))
        if accepted and harm > 0 and not saved:
            for each in range(len(best)):
                best[each] = seats.home[each]
            saved = True
        _settle(seats, move, source, target, accepted)
        if accepted:
            for place in range(move.tally[_MOVED]):
                count = _suspect(seats, ties, move.students[place], suspects, listed, count)
            broken += harm
            if broken < fewest:
                fewest, saved, idle = broken, False, 0
    if not saved:
        for each in range(len(best)):
            best[each] = seats.home[each]


@kernel
def anneal(
    seats: Seats,
    ties: Ties,
    move: Move,
    profiles: Floats32,
    items: int,
    first: int,
    last: int,
    sign: float,
    heat: float,
    steps: int,
) -> None:
    """Lower `sign` times the sum of squares between the teams `first` to `last`, breaking no further rule.

    `profiles` are `padded` to more than their `items`.
    """
    teams = last - first
    sums, squares = np.zeros((teams, profiles.shape[1]), np.float32), np.zeros(teams)
    shift = np.empty(items, np.float32)
    for team in range(teams):
        for place in range(seats.sizes[first + team]):
            for item in range(items):
                sums[team, item] += profiles[seats.members[first + team, place], item]
        for item in range(items):
            squares[team] += sums[team, item] ** 2 / seats.sizes[first + team]

    for step in range(steps):
        here, there = _pick(move, teams), _pick(move, teams - 1)
        there += there >= here
        source, target = first + here, first + there
        student = seats.members[source, _pick(move, seats.sizes[source])]
        allowance, state = heat * max(0.9 - step / steps, 0.0), move.random[0]
        # Most moves are plain swaps that do harm, which can be seen without making them.
        partner = _plain_partner(seats, ties, move, student, target)
        if partner >= 0:
            after = _after_swap(
                profiles, student, partner, sums, here, there, seats.sizes[source], seats.sizes[target]
            )
            before = squares[here] + squares[there]
            if sign * (after - before) - _ROUNDING * (after + before) > allowance * _uniform(move):
                continue
        move.random[0] = state
        accepted = _try(seats, ties, move, student, target, True) and move.tally[_BROKEN] <= 0
        if accepted:
            for item in range(items):
                shift[item] = profiles[student, item]
            for place in range(1, move.tally[_MOVED]):
                other = move.students[place]
                way = np.float32(1.0 if seats.home[other] == source else -1.0)
                for item in range(items):
                    shift[item] += way * profiles[other, item]
            left = joined = np.float32(0.0)
            for item in range(items):
                left += (sums[here, item] - shift[item]) * (sums[here, item] - shift[item])
                joined += (sums[there, item] + shift[item]) * (sums[there, item] + shift[item])
            new_here = left / (seats.sizes[source] - move.tally[_NET])
            new_there = joined / (seats.sizes[target] + move.tally[_NET])
            harm = sign * (new_here + new_there - squares[here] - squares[there])
            accepted = harm < allowance * _uniform(move)
            if accepted:
                squares[here], squares[there] = new_here, new_there
                for item in range(items):
                    sums[here, item] -= shift[item]
                    sums[there, item] += shift[item]
        _settle(seats, move, source, target, accepted)


@inner
def _plain_partner(seats: Seats, ties: Ties, move: Move, student: int, target: int) -> int:
    """Whom `_try` would swap the student with, by the same draws. -1 for no swap, or if a rule is met."""
    source = seats.home[student]
    may_go_alone = (
        seats.sizes[source] > seats.limits[source, 0] and seats.sizes[target] < seats.limits[source, 1]
    )
    if may_go_alone and _pick(move, 4) == 0:
        return -1
    other = seats.members[target, _pick(move, seats.sizes[target])]
    for mover in (student, other):
        for link in range(ties.starts[mover], ties.starts[mover + 1]):
            if seats.home[ties.links[link, 1]] in (source, target):
                return -1
    return int(other)


@inner
def _after_swap(
    profiles: Floats32,
    student: int,
    other: int,
    sums: Floats32,
    here: int,
    there: int,
    size: int,
    other_size: int,
) -> float:
    """The two teams' part of the sum of squares between teams."""
    left = joined = filled(0.0, _LANES)
    for item in range(0, profiles.shape[1], _LANES):
        shift = load(profiles, (student, item), _LANES) - load(profiles, (other, item), _LANES)
        source, target = load(sums, (here, item), _LANES) - shift, load(sums, (there, item), _LANES) + shift
        left, joined = left + source * source, joined + target * target
    return float(total(left * (1 / size) + joined * (1 / other_size)))


@inner
def _try(seats: Seats, ties: Ties, move: Move, student: int, target: int, tied: bool) -> bool:
    """Make a move in `seats.team`, and say whether the sizes allow it. `tied` students move as one."""
    source, tally = seats.home[student], move.tally
    tally[_MOVED] = tally[_NET] = tally[_BROKEN] = 0
    least, most, size = seats.limits[source, 0], seats.limits[source, 1], seats.sizes[source]
    for _ in range(2 * most + 4):
        origin, done = seats.home[student], tally[_MOVED]
        if seats.team[student] == origin:
            seats.team[student] = source + target - origin
            move.students[done] = student
            tally[_MOVED] += 1
        while done < tally[_MOVED]:
            mover = move.students[done]
            done += 1
            tally[_NET] += 1 if origin == source else -1
            for link in range(ties.starts[mover], ties.starts[mover + 1]):
                partner = ties.links[link, 1]
                if tied and ties.links[link, 2] > 0 and seats.home[partner] == seats.team[partner] == origin:
                    seats.team[partner] = seats.team[mover]
                    move.students[tally[_MOVED]] = partner
                    tally[_MOVED] += 1
        net = tally[_NET]
        fits = least <= size - net <= most and least <= seats.sizes[target] + net <= most
        if fits and (net == 0 or _pick(move, 4) == 0):
            tally[_BROKEN] = _more_broken(seats, ties, move)
            return True
        fuller = target if net > 0 else source
        student = seats.members[fuller, _pick(move, seats.sizes[fuller])]
    return False


@inner
def _more_broken(seats: Seats, ties: Ties, move: Move) -> int:
    """A rule between two movers is as it was: they were together and still are, or have changed places."""
    more = 0
    for place in range(move.tally[_MOVED]):
        mover = move.students[place]
        for link in range(ties.starts[mover], ties.starts[mover + 1]):
            partners_team = seats.team[ties.links[link, 1]]
            if partners_team == seats.home[ties.links[link, 1]]:
                parted = int(partners_team == seats.home[mover]) - int(partners_team == seats.team[mover])
                more += ties.links[link, 2] * parted
    return more


@inner
def _settle(seats: Seats, move: Move, source: int, target: int, accepted: bool) -> None:
    """Make the move that was tried, or take it back."""
    if accepted:
        for team in (source, target):
            staying = 0
            for place in range(seats.sizes[team]):
                seats.members[team, staying] = seats.members[team, place]
                staying += seats.team[seats.members[team, place]] == team
            seats.sizes[team] = staying
    for place in range(move.tally[_MOVED]):
        mover = move.students[place]
        if accepted:
            team = seats.home[mover] = seats.team[mover]
            seats.members[team, seats.sizes[team]] = mover
            seats.sizes[team] += 1
        else:
            seats.team[mover] = seats.home[mover]


@inner
def _suspect(seats: Seats, ties: Ties, student: int, suspects: Ints, listed: Mask, count: int) -> int:
    """Add a student's broken links to the first `count` suspects, and count them again."""
    for link in range(ties.starts[student], ties.starts[student + 1]):
        if not listed[link] and _is_broken(seats, ties.links[link]):
            suspects[count], listed[link] = link, True
            count += 1
    return count


@inner
def _is_broken(seats: Seats, link: Ints) -> bool:
    return bool((seats.home[link[0]] == seats.home[link[1]]) != (link[2] > 0))


@inner
def _uniform(move: Move) -> float:
    """Between 0 and 1, never either, from a linear congruential generator with Knuth's constants."""
    move.random[0] = move.random[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return float((np.int64(move.random[0] >> np.uint64(32)) + 0.5) * 2.0**-32)


@inner
def _pick(move: Move, count: int) -> int:
    return int(_uniform(move) * count)
