"""What headings and row labels mean in any file, in English, German, Spanish and French.

Patterns match whole labels after `fold`: lower case, no accents, no punctuation.
"""

import re
from typing import Literal

from core.gradebook.model import IDENTITY_ROLES, Role
from core.gradebook.text import fold

_PERSON = (
    r"(student|pupil|learner|user|candidate|participant|respondent|child|person|examinee|schuler(in| in)?|"
    r"eleve|etudiant|alumn[oa]|estudiante|teilnehmer)(s| s)?"
)
_YOUR = r"((please )?(what is|what s|enter|type|write|select|choose) )?(your )?"
_SUMMARY = (
    r"(sub ?)?totals?|sum|overall|average|avg|mean|median|%|percent(age)?|pct|grade|gpa|rank|moyenne|"
    r"promedio|media|durchschnitt|schnitt|mittelwert|summe|gesamt(punkte|punktzahl|note)?|prozent|"
    r"pourcentage|porcentaje|totale|totaal|position|ø|σ"
)
_SUMMARY_FILLER = (
    r"final|course|class|term|semester|weighted|current|grand|running|letter|points?|pts|marks?|scores?|"
    r"raw|in|general|generale|note|nota|de|des|du|del|la|curso|cours|puntos|punkte"
)
_MAXIMUM = (
    r"out of|(marks?|points|score) out of|"
    r"max(imum)?( possible)?( (points?|pts|marks?|scores?|grade|punkte|punktzahl))?|"
    r"(total )?((points?|pts|marks?) )?(possible|available)|(possible|available|full) (points|marks|score)|"
    r"highest possible( (score|mark|points))?|perfect score|points? value|"
    r"bareme|(note )?sur|note max(imale)?|maximale? punkt(e|zahl)|maximalpunkt(e|zahl)|(puntuacion|"
    r"nota) maxima|maximo"
)

_GROUP_OR_SKILL = r"block|sec|div|per|table|pp|target"

RUNNING_NUMBER = "A running number"

_HEADINGS: list[tuple[Role, str, str]] = [
    (
        "first_name",
        rf"{_YOUR}({_PERSON} )?((first|given|fore) ?names?|first|vorname|prenoms?|voornaam)",
        "First name",
    ),
    (
        "last_name",
        rf"{_YOUR}({_PERSON} )?((last|family|sur) ?names?|last|nachname|familienname|nom de famille|"
        r"apellidos?( s)?|achternaam|cognome|sobrenome)",
        "Last name",
    ),
    (
        "username",
        r"user ?name|(sis )?login( id| name)?|net ?id|anmeldename|benutzername|nombre de usuario|"
        r"nom d utilisateur",
        "Username",
    ),
    (
        "name",
        rf"{_YOUR}({_PERSON} ?)?(full ?|display )?names?( first( and)? last| last first)?|{_PERSON}|"
        rf"{_YOUR}(first( name)?( and)? last name|last( name)? first name|surname (first name|forename)|"
        rf"name (and )?(surname|vorname))|name of {_PERSON}|(votre )?nom( complet| (et )?prenom|"
        r" de l eleve)?|nombres?( completo| y apellidos?| del alumno)?|apellidos y nombre|"
        r"vollstandiger name|naam|nome",
        "Name",
    ),
    (
        "email",
        rf"{_YOUR}({_PERSON} |school )?e ?mail( ?(address|adresse|id))?|mail|(adresse (de )?)?courriel|"
        r"adresse (e ?)?mail|(direccion de )?correo( electronico)?",
        "E-mail address",
    ),
    (
        "id",
        rf"{_YOUR}((unique|anon|sis) )?({_PERSON} ?(id|no|nr|num|number|code|#)|s?id( ?(number|no|nummer))?|"
        rf"uid)|id {_PERSON}|roll|(roll|exam|index|admission|registration|reg|matric|matriculation|"
        r"enrol?lment) (no|number)|upn|matrikel ?(nummer|nr)|matricule|matricula|numero (de id|"
        r"d identification|(d )?etudiant)|identifiant|dni",
        "Student id",
    ),
    (
        "ignored",
        r"#|n|no|nr|num|number|numero|s no?|s[lr]( no)?|lfd nr|row|index|unnamed \d+",
        RUNNING_NUMBER,
    ),
    (
        "ignored",
        r"((teacher|general|other|any) (s )?)?(comments?|notes|remarks?|feedback)( \d+)?|anything else|"
        r".* (comments?|remarks)|kommentare?|bemerkung(en)?|commentaires?|appreciations?|comentarios?|"
        r"observaciones",
        "Comments",
    ),
    (
        "ignored",
        r"date|time ?stamp|horodateur|zeitstempel|marca temporal|datum|fecha|dob|date of .*|birth ?(date|"
        r"day)|(start|end|due|birth|submission|completion) (date|time)|time( taken| spent)?( (s|secs?|"
        r"seconds|mins?|minutes))?|duration( in seconds)?|last (access|login|modified.*)|submitted( at|"
        r" on)?|((parent|guardian|home|cell|mobile)( s)? )?((tele)?phone|tel)( number| no)?|mobile|"
        r"(zip|post|postal) ?code|zip",
        "A date, a time or a contact detail",
    ),
    (
        "attribute",
        rf"{_YOUR}({_PERSON} )?(sex|gender|m f|age( ?(yrs?|years?|mo|months?|group|band|in years))?|"
        r"how old are you|(school|section|group|class|team|course|cohort|campus|teacher|"
        r"tutor)( (name|id|no|number|code))?|sections|(which|what) (class|section|group|year|year group|"
        r"grade) are you in|(year|tutor|lab|study) group|year|yr|(grade|year) level|(birth|school|"
        r"academic) year|year of (birth|study|entry)|form|set|stream|period|house|homeroom|room|"
        r"seat( no| number)?|semester|term|attempt|(exam |test )?version|major|"
        r"program(me)?|degree|study|education|faculty|"
        r"department|institution|instructor|status|country|city|address|nationality|ethnicity|race|"
        r"religion|(home|first) language|disability|sen|send|iep|ell|eal|fsm|pupil premium|guardian|"
        r"absences|days (absent|late|present)|tardies|lates|born|locker( no| number)?|"
        rf"(target|predicted|expected) (grade|level)|{_GROUP_OR_SKILL}|"
        r"health|geschlecht|alter|klasse|gruppe|kurs|schule|jahrgang|"
        r"abteilung|sexe|genre|classe|groupe|ecole|departement|sexo|genero|edad|grupo|curso|clase|seccion|"
        r"escuela|institucion|departamento)",
        "Describes the student",
    ),
    ("maximum", _MAXIMUM, "A maximum"),
    (
        "total",
        rf"(({_SUMMARY_FILLER}) )*({_SUMMARY})( ({_SUMMARY}|{_SUMMARY_FILLER}))*|(note|nota) finale?|endnote",
        "A total or an average",
    ),
    ("ignored", r".+ id|id( de| del| du)? \w+", "An id of something other than the student"),
]
_HEADING = re.compile(
    "|".join(f"(?P<_{number}>{pattern})" for number, (_, pattern, _) in enumerate(_HEADINGS))
)


def heading_meaning(heading: str) -> tuple[Role, str] | None:
    """The role that a heading gives its column, and the reason, if the heading alone settles it."""
    found = _HEADING.fullmatch(fold(heading)) if len(heading) < 80 else None
    if not (found and found.lastgroup):
        return None
    role, _, reason = _HEADINGS[int(found.lastgroup[1:])]
    return role, reason


def names_identity(heading: str) -> bool:
    """Whether this heads a column of names, ids or e-mail addresses."""
    meaning = heading_meaning(heading)
    return meaning is not None and meaning[0] in IDENTITY_ROLES


PERSON = re.compile(_PERSON)
ASKS_FOR_A_NAME = re.compile(
    r"\b(your|student|full) (full |first and last )?name\b|"
    r"\b(ton|votre) nom\b|\b[ts]u nombre\b|\b(dein|ihr)(en)? namen?\b"
)
ALSO_A_SUBJECT = re.compile(r"religion|health|education|study|notes( \d+)?|.+ (comments?|remarks)|time|form")
ALSO_A_SKILL = re.compile(_GROUP_OR_SKILL)
TASK = re.compile(
    r"\b(assessment|assignment|task|question|item|problem|exercise|activity|quiz|test|exam|homework|hw|lab|"
    r"essay|project|midterm|worksheet|unit|week|chapter|topic|subject|q|aufgabe|klausur|devoir|exercice|"
    r"controle|evaluation|tarea|examen|pregunta|actividad)(s|\d+[a-z]?)?\b"
)
NUMBERING = re.compile(r"(#|\b(no|nr|num|code|ref|pin))$")
SUMMARY_WORD = re.compile(
    r"\b((sub)?total|sum|average|avg|mean|overall|gesamt|summe|moyenne|promedio|durchschnitt)\b"
)
BAND_WORD = re.compile(r"\b(grade|letter|result|pass(ed)?|fail|ran[gk]|place|platz|level|band|not[ea])$")
# These head marked work too, so the numbers decide.
OUTCOME_WORD = re.compile(
    rf"{SUMMARY_WORD.pattern}|{BAND_WORD.pattern}|%|\b(finale?|marks?|scores?|percent(age)?|pct|weighted|"
    r"scaled|curved|out of|tot|ave?|moy|diff(erence)?|gain|progress|change|ergebnis|resultat|resultado)\b"
)

SCHOOLWORK = re.compile(
    rf"{TASK.pattern}|\b(skill|reading|writing|speaking|listening|spelling|grammar|vocabulary|comprehension|"
    r"maths?|mathematics|algebra|geometry|fraction|decimal|ratio|number|equation|statistics|science|biology|"
    r"chemistry|physics|history|geography|english|music|language|studies|report|presentation|practical|oral|"
    r"portfolio|paper|review|participation|coursework|work|analysis|final)s?\b"
)
_PARTICLE = re.compile(r"al|bin|d[aeiu]|de[lnr]|dos|l[ae]|v[ao]n|y|zu")


def is_name(text: str) -> bool:
    """Whether this could be a person's name."""
    words = text.replace(",", " ").split()
    return (
        0 < len(words) <= 5
        and len(text) > 1
        and words[0][0].isalpha()
        and not words[-1][0].islower()
        and not re.search(r"[\d:?/_]", text)
        and not SCHOOLWORK.search(fold(text))
    )


def is_phrase(text: str) -> bool:
    """Whether this is capitalised as a sentence is, and a name is not: `Still life`."""
    return text[:1].isupper() and any(
        word.islower() and not _PARTICLE.fullmatch(word) for word in text.split()
    )


RowLabel = Literal["maxima", "summary", "dates", "categories", "weights", "key", "targets"]

_STATISTIC = (
    r"averages?|avg|variance|quartile|median|totals?|highest|lowest|minimum|stdev|stddev|std|sd|deviation|"
    r"overall|moyenne|"
    r"mediane|promedio|mediana|durchschnitt|mittelwert|(gesamt|gruppen|klassen)(durch)?schnitt|gesamt|ø"
)
# These are people's names too, so no initial or short word may stand beside them.
_STATISTIC_OR_NAME = r"ave|mean|sum|min|max|maximum|mode|range|count|summe|media|%"
_ROW_FILLER = (
    r"class|group|section|set|year|course|cohort|grand|standard|score|scores|marks|grade|points|"
    r"correct|question|item|task|of|the|de|du|del|la|classe|groupe|clase|grupo|general|generale|globale|"
    r"klasse"
)
_ROW_LABELS: dict[RowLabel, re.Pattern[str]] = {
    "maxima": re.compile(rf"{_MAXIMUM}|(total )?(points|pts|marks)|punkte|puntos|punti|pontos|punten"),
    "dates": re.compile(r"(due )?dates?|due|date (due|set)|deadline|fecha( de entrega)?|datum"),
    "categories": re.compile(r"topics?|category|week|unit|chapter|skills?|strand|thema|theme|tema"),
    "weights": re.compile(r"(weights?|weighting|coef|coeff|coefficient|gewichtung|peso)( %)?"),
    "key": re.compile(r"answer key|(correct|right) answers?|answers|losung(en)?|corrige"),
    "targets": re.compile(r"(target|pass(ing)?) (mark|score|grade)|target|threshold|benchmark"),
    "summary": re.compile(
        rf"(({_ROW_FILLER}|\w|\w*\d\w*) )*({_STATISTIC})( ({_STATISTIC}|{_ROW_FILLER}|dev|mark|%|"
        r"\w|\w*\d\w*))*|"
        rf"(({_ROW_FILLER}) )*({_STATISTIC_OR_NAME})( ({_ROW_FILLER}|mark))*|"
        r"st(andard)? dev|(number|no|count) of .*|(top|best|worst|high|low) (score|mark)s?|"
        r"pass rate|facility|difficulty|(whole )?class|% .*"
    ),
}
# Found in every row label, and in few names: a quick first sieve for a long column.
ROW_LABEL_HINT = (
    r"out of|max|m.xim|min|poss|avail|p[ou]i?n[kt]|pts|marks|bar.me|\bsur\b|da?t[eu]|due|deadl|fecha|topic|"
    r"categ|skill|strand|th?.m[ae]\b|weight|coef|gewicht|peso|av(era)?g|\bave\b|m.dia|mean|total|est\b|"
    r"std|\bsd\b|deviat|overall|moyenne|schnitt|mittel|gesamt|\bsum|\bmode|range|count|%|full|promed| of |"
    r"score|mark$|varian|quartil|answer|target|rate|facil|diffic| dev|ø"
)


def row_label(label: str) -> RowLabel | None:
    """What a row so labelled holds, if it is not a student."""
    folded = fold(label)
    return next((kind for kind, pattern in _ROW_LABELS.items() if pattern.fullmatch(folded)), None)
