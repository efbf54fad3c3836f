"""Long tables from tutoring systems and open data sets."""

from core.gradebook.declaration import DETAIL, Format, Rule


def _long(name: str, *columns: Rule, optional: tuple[Rule, ...] = ()) -> Format:
    signature = tuple(rule.pattern for rule in columns)
    others = Rule(r"(?!.*(name|mail)).*", "ignored", DETAIL)
    return Format(name, signature, columns=(*columns, *optional, others), layout="long")


ASSISTMENTS = _long(
    "ASSISTments responses",
    Rule("user_id", "id"),
    Rule("problem_id", "item_name"),
    Rule("correct", "mark"),
    optional=(
        Rule("order_id", "time"),
        Rule("skill_name", "category"),
        Rule("student_class_id|school_id|teacher_id", "attribute"),
    ),
)

OULAD = _long(
    "OULAD assessments",
    Rule("id_student", "id"),
    Rule("id_assessment", "item_name"),
    Rule("score", "mark"),
    optional=(Rule("date_submitted", "time"),),
)

DATASHOP = _long(
    "DataShop steps",
    Rule("Anon Student Id", "id"),
    Rule("Problem Name", "item_name"),
    Rule("Step Name", "item_name"),
    Rule("Correct First Attempt", "mark"),
    optional=(Rule("First Transaction Time", "time"), Rule(r"KC ?\(.*\)", "category")),
)

ONEROSTER = _long(
    "OneRoster results",
    Rule("studentSourcedId", "id"),
    Rule("lineItemSourcedId", "item_name"),
    Rule("score", "mark"),
    optional=(Rule("scoreDate", "time"),),
)
