"""D2L Brightspace: the grades export and a quiz's attempt details."""

from core.gradebook.declaration import DETAIL, TOTAL, Format, Rule

_MAXIMUM = r"(?=.*?Max ?Points:(?P<max>[\d.,]+))"
_CATEGORY = r"(?=.*?Category:(?P<category>.*?)( (Category )?\w+:|>))"
_DETAILS = rf"( ?<({_MAXIMUM})?({_CATEGORY})?.*>)?"
_ID = Rule(r"Org ?Defined ?Id", "id")

GRADES = Format(
    "Brightspace grades",
    signature=(r"End-of-Line Indicator|.* Points Grade ?<.*>",),
    columns=(
        _ID,
        Rule(r"End-of-Line Indicator", "ignored", DETAIL),
        Rule(rf"(?P<name>.*) Points Grade{_DETAILS}", "item", rank=0),
        Rule(r".* Subtotal (Numerator|Denominator|Scheme Symbol).*", "total", TOTAL),
        Rule(r"(Calculated|Adjusted) Final Grade.*|.* (Formula|Calculated) Grade( ?<.*>)?", "total", TOTAL),
        Rule(rf"(?P<name>.*) Grade Symbol{_DETAILS}", "item", rank=1),
        Rule(r".* Text Grade( ?<.*>)?", "ignored", "A text column"),
        Rule(r".* (Weighted Grade|Scheme Symbol)( ?<.*>)?", "ignored", "The same item, shown another way"),
    ),
)

ATTEMPT_DETAILS = Format(
    "Brightspace quiz attempts",
    signature=("Attempt #", "Q #", "Score", "Out Of"),
    columns=(
        _ID,
        Rule("Q #", "item_id"),
        Rule("Q Text", "item_name"),
        Rule("Score", "mark"),
        Rule("Out Of", "maximum"),
        Rule("Attempt Start", "time"),
        Rule("Attempt #|Section #", "ignored", DETAIL),
    ),
    layout="long",
)
