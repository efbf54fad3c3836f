"""Each student's points in each topic. They are the gradebook's own, so a teacher can check them by hand."""

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.coclustering.discovery import suggest_topics
from core.coclustering.reteach import ReteachOptions
from core.coclustering.reteach_result import Origin, Reteach, Suggestion, Topic
from core.coclustering.source import full_marks
from core.coclustering.topics import MOST_TOPICS, Topics, one_for_each, stated_topics
from core.errors import InputError
from core.gradebook.model import Gradebook, counted, unique_keys
from core.gradebook.preparation import chosen_columns, filter_rows, guarded
from core.gradebook.sizes import check_limit
from core.gradebook.text import quoted
from core.progress import Listener, stage
from core.results import Recipe, SetAside

_NOT_MARKS = {"counts": "It holds counts, not marks", "categories": "It holds categories, not marks"}


def reteach(book: Gradebook, options: ReteachOptions, recipe: Recipe, progress: Listener) -> Reteach:
    """Every student within the filter takes part, however few marks they have."""
    rows, chosen = filter_rows(book, options.where), chosen_columns(book.items, options.items)
    report = stage(progress, "Looking for topics", 0, 1)
    suggestion = suggest_topics(book, options, report) if options.checks else None
    named, origin = _topics(book, options, chosen, suggestion)
    check_limit(len(named), MOST_TOPICS, "topics", "Put the items into fewer topics.")

    places = {item.key: column for column, item in enumerate(book.items)}
    member = np.zeros((len(book.items), len(named)), np.bool_)
    for topic, keys in enumerate(named.values()):
        member[[places[key] for key in keys], topic] = True
    columns = chosen[member[chosen].any(axis=1)]
    set_aside = [
        SetAside("item", item.key, _NOT_MARKS[item.kind])
        for item in (book.items[column] for column in columns.tolist())
        if item.kind in _NOT_MARKS
    ]
    if len(set_aside) == len(columns):
        raise InputError(
            "Reteach lists need marks, and no item of these topics holds any. Counts, such as visits, have "
            "no mastery mark."
        )
    not_due, doubtful = _suspect_zeros(book, options, rows)
    set_aside += [entry for entry in not_due if places[entry.key] in columns]
    columns = np.setdiff1d(columns, [places[entry.key] for entry in set_aside]).astype(np.int64)

    marks, weights = book.scores[np.ix_(rows, columns)], member[columns].astype(np.float64)
    present = (marks == marks).astype(np.float64)
    full, cautions = full_marks(book, columns)
    # An item without a maximum on which nobody scored is still an item that was missed.
    full[(full == 0) & np.array([book.items[at].max_points is None for at in columns], np.bool_)] = 1
    doubtful &= (marks == 0).any(axis=1)
    if doubtful.any():
        cautions.append(
            f"Some zeros of {counted(int(doubtful.sum()), 'student')} may be missing work. They count as "
            "zeros here."
        )
    loose = [book.items[column] for column in chosen[~member[chosen].any(axis=1)].tolist()]
    if names := [item.name for item in loose if item.kind not in _NOT_MARKS]:
        cautions.append(f"In no topic, and so in no list: {quoted(names)}.")
    members = ([book.items[at] for at in columns[inside].tolist()] for inside in member[columns].T)
    return Reteach(
        recipe=recipe,
        cautions=tuple(cautions),
        mastery=options.mastery,
        topics=tuple(
            Topic(name, tuple(item.key for item in items), tuple(item.name for item in items))
            for name, items in zip(named, members, strict=True)
        ),
        origin=origin,
        rows=rows,
        students=tuple(book.students[row] for row in rows.tolist()),
        earned=_sums(np.nan_to_num(marks), weights),
        possible=_sums(present * full, weights),
        marked=(present @ weights).astype(np.int16),
        doubtful=doubtful,
        set_aside=tuple(set_aside),
        suggestion=suggestion,
    )


def _sums(points: Floats, weights: Floats) -> Floats:
    return np.asarray(points @ weights).round(10)


def _topics(
    book: Gradebook, options: ReteachOptions, chosen: Ints, suggestion: Suggestion | None
) -> tuple[Topics, Origin]:
    if options.topics:
        columns = {name: chosen_columns(book.items, wanted).tolist() for name, wanted in options.topics}
        return {name: [book.items[at].key for at in places] for name, places in columns.items()}, "given"
    items = [book.items[column] for column in chosen.tolist()]
    topics, origin = stated_topics(items)
    if origin == "names" and suggestion and suggestion.topics:
        return suggestion.topics, "suggested"
    if not topics:
        return one_for_each(items), "items"
    # Nobody chose to leave the other items out, so each gets a list of its own.
    placed = {key for keys in topics.values() for key in keys}
    own = one_for_each([item for item in items if item.key not in placed and item.kind not in _NOT_MARKS])
    if len(topics) + len(own) > MOST_TOPICS:
        return topics, origin
    return dict(zip(unique_keys([*topics, *own]), [*topics.values(), *own.values()], strict=True)), origin


def _suspect_zeros(book: Gradebook, options: ReteachOptions, rows: Ints) -> tuple[list[SetAside], Mask]:
    """Of all that the guards find, only work that is not yet due is left out: it would list everyone."""
    if not options.guards:
        return [], np.zeros(len(rows), np.bool_)
    put_back = set(options.put_back)
    try:
        kept = guarded(book, options)
    except InputError:  # nothing varies, which still makes a list
        return [], np.zeros(len(rows), np.bool_)
    # In a quiz, a question that nobody got right is just what needs teaching again.
    varied = book.scores[np.ix_(kept.rows[:200], kept.columns)]
    is_quiz = (
        2 * ((varied == 0) | (varied == np.fmax.reduce(varied)) | (varied != varied)).all(axis=0).mean() > 1
    )
    items = {item.key: (column, item) for column, item in enumerate(book.items)}
    not_due = []
    for entry in (entry for entry in kept.set_aside if entry.what == "item"):
        column, item = items[entry.key]
        marks = book.scores[rows, column]
        zeros = np.count_nonzero(marks == 0)
        mostly_zeros = zeros > 1 and 2 * zeros > np.count_nonzero(marks == marks)
        gradable = item.kind not in _NOT_MARKS and item.max_points != 0
        if (
            mostly_zeros
            and gradable
            and (entry.reversible or not is_quiz)
            and not put_back & {item.key, item.name}
        ):
            why = entry.reason if entry.reversible else "Everyone has zero, as with work that is not yet due"
            not_due.append(SetAside("item", entry.key, why, reversible=True))
    doubtful = {entry.key for entry in kept.set_aside if entry.what != "item" and entry.reversible}
    return not_due, np.array([book.student_keys[row] in doubtful for row in rows.tolist()], np.bool_)
