import flask

from cohortlens.pages.compare.columns import visit_of
from cohortlens.pages.teams.edits import arranged, class_rules, move, set_rule, unchanged_analysis
from core.classroom.teams import TeamsOptions


def test_erasing_students_leaves_the_others_in_their_teams(space, canvas, until, tmp_path):
    class_id = space.classes.create([canvas])

    def submit():
        visit = visit_of(class_id)
        rules = class_rules(class_id, visit.contents.book)
        latest = unchanged_analysis(visit, rules)
        return until(space, latest or space.analyses.submit(visit.revision, "teams", TeamsOptions(**rules)))

    def seats():
        teams = arranged(submit())
        return dict(zip(teams.book.student_keys, teams.labels.tolist(), strict=True))

    with flask.Flask(__name__).app_context():
        flask.g.workspace = space
        keys = submit().book.student_keys
        set_rule(submit(), [keys[0], keys[1]], "together")  # without it, this recipe is the first again
        move(submit(), {5: (seats()[keys[5]] + 1) % 6})
        expected = seats()
        for key in (keys[0], keys[7]):
            space.erasure.erase(class_id, key)
            del expected[key]
            assert seats() == expected
            assert not any(key.encode() in path.read_bytes() for path in (tmp_path / "data").iterdir())
        assert arranged(submit()).moved.sum() == 1
