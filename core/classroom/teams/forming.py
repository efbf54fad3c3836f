"""Forming teams: how many, a first seating, the rules, the marks, and numbers that give nothing away."""

import zlib
from collections.abc import Sequence

import numpy as np

from core.arrays import Floats, Ints
from core.classroom.teams import TeamsOptions
from core.classroom.teams.cohort import Cohort, gather
from core.classroom.teams.exchanges import Seats, Ties, anneal, keep_rules, new_move, padded
from core.classroom.teams.result import Teams
from core.classroom.teams.rules import Rule, broken_rules, read_rules
from core.gradebook.model import Gradebook, counted
from core.progress import Listener, Report, stage
from core.results import Recipe
from core.threads import spread, stop_flag

_ONE_BLOCK = 200  # teams; a section with more is worked on in blocks
_BLOCK = 32
_STEPS = 150_000  # exchanges tried in all, within the bounds below for each student
_FEWEST_STEPS, _MOST_STEPS = 40, 700
_HEAT = 0.1
_PATIENCE = 30_000


def form_teams(book: Gradebook, options: TeamsOptions, recipe: Recipe, progress: Listener) -> Teams:
    """A team for every student in the filter."""
    report = stage(progress, "Forming teams", 0.0, 1.0)
    cohort, rules = gather(book, options), read_rules(book, options)
    sections = np.full(len(book.students), -1)
    sections[cohort.rows] = cohort.sections
    search = _Search(cohort, options, _ties(rules, cohort.rows, sections))
    choices = team_counts(np.bincount(cohort.sections), options.size)
    # Only the search for kept rules can take long enough to need cancelling.
    seats = spread(search.seat, [choices], lambda _: report(0))[0] if rules else search.seat(choices)
    search.improve(seats, report)

    labels, sizes = np.full(len(book.students), -1), seats.sizes
    labels[cohort.rows] = _numbers(book, cohort, seats)[seats.home]
    broken, cautions = broken_rules(book, rules, labels, sections, sizes), cohort.cautions
    if np.ptp(sizes) > 1:
        cautions += ("The sections are such that team sizes differ by at most one only within each section.",)
    if sizes.min() == 1:
        cautions += ("A section has only one student, who is therefore alone in a team.",)
    if broken:
        cautions += (f"{counted(len(broken), 'rule')} of {len(rules):,} could not be kept.",)
    return Teams(
        recipe=recipe,
        student_keys=book.student_keys,
        labels=labels,
        balance=cohort.balance(seats.home),
        broken_rules=broken,
        set_aside=cohort.set_aside,
        cautions=cautions,
    )


def team_counts(students: Ints, size: int) -> list[Ints]:
    """Ways to choose the number of teams in each section, the best first. The rules may need another.

    Teams of one are avoided, then sizes that differ by more than one, and then a mean far from `size`.
    """
    more = np.minimum(-(-students // size), students // 2).clip(1)
    fewer = (students // size).clip(1)
    if (more == fewer).all():
        return [more]
    nearest = np.where(abs(students / more - size) <= abs(students / fewer - size), more, fewer)

    def faults(counts: Ints) -> tuple[int, float]:
        unevenness = (-(-students // counts)).max() - (students // counts).min()
        return max(int(unevenness), 1), float(abs(students - counts * size).sum() / counts.sum())

    best, *others = sorted(
        {counts.tobytes(): counts for counts in (more, fewer, nearest)}.values(), key=faults
    )
    near = (counts for counts in others if (abs(students / counts - size)[counts != best] <= 1).all())
    return [best, *(counts for counts in near if faults(counts)[0] <= faults(best)[0])]


class _Search:
    """The search for one cohort's teams."""

    def __init__(self, cohort: Cohort, options: TeamsOptions, ties: Ties) -> None:
        self.cohort, self.options, self.ties = cohort, options, ties
        self.generator = np.random.default_rng(options.seed)
        profiles = cohort.profiles
        self.variance = float(np.vdot(profiles, profiles)) / len(profiles)
        if options.mode == "mixed" and cohort.doubtful.any():
            # Counted as one more item, so that no team gets several students who may have left.
            absence = (cohort.doubtful - cohort.doubtful.mean()) * 2 * np.sqrt(self.variance)
            profiles = np.column_stack([profiles, absence])
        self.profiles, self.items = padded(profiles), profiles.shape[1]

    def seat(self, choices: Sequence[Ints]) -> Seats:
        """Teams that keep as many rules as can be, with the first of the `choices` that does as well."""
        outcomes = []
        for counts in choices:
            seats, links = self._first_seats(counts), self.ties.links
            if len(links):
                best, move = np.empty_like(seats.home), new_move(seats, self._seed())
                keep_rules(seats, self.ties, move, _PATIENCE + 100 * len(links), stop_flag(), best)
                seats = _seats(best, seats.limits)
            broken = int(((seats.home[links[:, 0]] == seats.home[links[:, 1]]) != (links[:, 2] > 0)).sum())
            outcomes.append((broken, seats))
            if not broken:
                break
        return min(outcomes, key=lambda outcome: outcome[0])[1]

    def improve(self, seats: Seats, report: Report) -> None:
        """Blocks of teams exchange no students with each other, so threads change nothing."""
        students, items = len(self.profiles), self.items
        each = int(min(max(_STEPS / students * min(64 / items, 1), _FEWEST_STEPS), _MOST_STEPS))
        sign = 1.0 if self.options.mode == "mixed" else -1.0
        heat = _HEAT * self.variance / seats.sizes.mean() * min(each / 400, 1)

        def work(block: tuple[int, int, int]) -> None:
            first, last, seed = block
            steps = each * int(seats.sizes[first:last].sum())
            move = new_move(seats, seed)
            anneal(seats, self.ties, move, self.profiles, items, first, last, sign, heat, steps)

        starts = sorted(set(seats.limits[:, 2].tolist()))
        blocks = [block for start in starts for block in _blocks(start, int(seats.limits[start, 3]))]
        spread(work, [(first, last, self._seed()) for first, last in blocks if last - first > 1], report)

    def _first_seats(self, counts: Ints) -> Seats:
        """Mixed teams start as a snake draft by overall level, and alike ones as neighbours."""
        sections, levels = self.cohort.sections, self.cohort.profiles.sum(axis=1)
        order = self.generator.permutation(len(sections))
        order = order[np.lexsort((levels[order], sections[order]))]
        home, limits, first = np.empty(len(order), np.int64), [], 0
        for students, count in zip(np.split(order, np.bincount(sections).cumsum()[:-1]), counts, strict=True):
            least, spare = divmod(len(students), count)
            if self.options.mode == "mixed":
                rounds, places = np.divmod(np.arange(len(students)), count)
                home[students] = first + np.where(rounds % 2, count - 1 - places, places)
            else:
                sizes = self.generator.permutation(least + (np.arange(count) < spare))
                home[_neighbours(self.cohort.profiles, students, sizes)] = first + np.arange(count).repeat(
                    sizes
                )
            limits.append((least, least + bool(spare), first, first + count))
            first += count
        return _seats(home, np.array(limits, np.int64).repeat(counts, axis=0))

    def _seed(self) -> int:
        return int(self.generator.integers(2**63))


def _seats(home: Ints, limits: Ints) -> Seats:
    sizes, order = np.bincount(home), home.argsort(kind="stable")
    members = np.zeros((len(sizes), sizes.max()), np.int64)
    members[np.arange(sizes.max()) < sizes[:, None]] = order
    return Seats(home, home.copy(), members, sizes, limits)


def _blocks(first: int, last: int, largest: int = _ONE_BLOCK) -> list[tuple[int, int]]:
    """Halves of halves, as in `_neighbours`."""
    if last - first <= largest:
        return [(first, last)]
    middle = first + (last - first) // 2
    return _blocks(first, middle, _BLOCK) + _blocks(middle, last, _BLOCK)


def _neighbours(profiles: Floats, students: Ints, sizes: Ints) -> Ints:
    """The students in an order that keeps similar ones near, by halving along the widest direction."""
    if len(sizes) <= _BLOCK // 2:
        return students
    points = profiles[students]
    sample = points[:: len(points) // 256 + 1]
    sample = sample - sample.mean(axis=0)
    direction = sample[-1] - sample[0]
    for _ in range(4):
        direction = sample @ (direction / (np.abs(direction).max() or 1)) @ sample
    ordered, half = students[(points @ direction).argsort(kind="stable")], len(sizes) // 2
    cut = sizes[:half].sum()
    return np.concatenate(
        [
            _neighbours(profiles, ordered[:cut], sizes[:half]),
            _neighbours(profiles, ordered[cut:], sizes[half:]),
        ]
    )


def _ties(rules: Sequence[Rule], rows: Ints, sections: Ints) -> Ties:
    """The rules that a search has a say in: those within one section."""
    links = np.array(
        [
            (student, partner, 1 if kind == "together" else -1)
            for kind, first, second in rules
            if sections[first] == sections[second] >= 0
            for student, partner in ((first, second), (second, first))
        ],
        np.int64,
    ).reshape(-1, 3)
    links[:, :2] = rows.searchsorted(links[:, :2])
    links = links[links[:, 0].argsort(kind="stable")]
    return Ties(links[:, 0].searchsorted(np.arange(len(rows) + 1)), links)


def _numbers(book: Gradebook, cohort: Cohort, seats: Seats) -> Ints:
    """Each team's number: by section, and then by a hash of its members' keys, which hides their marks."""
    keys = book.student_keys
    hashes = [zlib.crc32(keys[row].encode(errors="replace")) for row in cohort.rows.tolist()]
    tickets = np.bincount(seats.home, hashes) % 1_000_003
    return np.lexsort((tickets, seats.limits[:, 2])).argsort()
