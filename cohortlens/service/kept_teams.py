"""Teams outlive an erasure. Their result is made again, and would otherwise seat everyone anew."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from cohortlens.service.schema import Analysis, Edit, Recipe, StoredResult
from core.classroom.teams import TEAMS
from core.classroom.teams.result import Teams

KEPT_TEAMS = "kept-teams"  # an analysis's id -> its teams' `fingerprint`, and `teams` of key -> team


def keep_teams(session: Session, class_id: str) -> None:
    """Before results are dropped, store each set of teams as an edit, which loses only the erased student."""
    kept = select(Edit.target).filter_by(class_id=class_id, kind=KEPT_TEAMS)
    query = select(StoredResult).where(
        Analysis.class_id == class_id,
        Analysis.id.not_in(kept),
        Recipe.id == Analysis.recipe_id,
        Recipe.method == TEAMS.name,
        StoredResult.analysis_id == Analysis.id,
    )
    for stored in session.scalars(query).all():
        result = Teams.unpack(stored.summary, stored.arrays)
        seats = zip(result.student_keys, result.labels.tolist(), strict=True)
        value = {"fingerprint": result.fingerprint, "teams": {key: team for key, team in seats if team >= 0}}
        session.add(Edit(class_id=class_id, kind=KEPT_TEAMS, target=stored.analysis_id, value=value))
