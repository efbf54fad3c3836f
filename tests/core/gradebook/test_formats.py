"""The rules of each export format that no sample shows."""

# The rows of a file cannot be wrapped.
# ruff: noqa: E501

import pytest

from core.errors import InputError
from core.gradebook.reading import read_gradebook

# Name -> (file, source, items with their maxima, marks)
EXPORTS = {
    "canvas split names, periods and a translated test student": (
        f"""
        LastName,FirstName,ID,SIS User ID,SIS Login ID,Section,Notes,Essay (7),Bonus (8),Survey (9),GPA (10),Final Score (11),Current Score (2025),Labs Unposted Final Grade (Autumn),Override Score
        ,,,,,,,Stumm,,,,,,,
            Points Possible,,,,,,,20.00,0.00,0.00,4.00,"1,250.00",(read only),(read only),(read only)
        Lee,Ann,1,a1,ann,S1,3,22.00,1.00,0.00,B+,"1,100.00",80.00,B,
        Ray,Bo,2,,bo,S1,4,EX,,0.00,A,900.00,70.00,C,75
        Teilnehmer,Test,3,,{"ab12" * 10},S1,,20.00,,,,,,,
        """,
        "Canvas gradebook",
        {"Essay": 20, "Bonus": 0, "GPA": None, "Final Score": 1250},
        {"Ann Lee": [22, 1, 3.3, 1100], "Bo Ray": [None, None, 4, 900]},
    ),
    "canvas anonymous survey with a text block": (
        """
        section,section_id,submitted,attempt,11: Read this,0.0,12: Age,1.0,13: Age,2.0,n correct,n incorrect,score
        A,4,2025-10-08 12:54:06 UTC,1,,0.0,15,1.0,3,2.0,2,0,3.0
        A,4,2025-10-07 12:54:06 UTC,1,,0.0,16,0.0,,,0,1,0.0
        """,
        "Canvas quiz analysis",
        [("Age", 1), ("Age", 2)],
        {"1": [1, 2], "2": [0, None]},
    ),
    "canvas tie between attempts": (
        """
        name,id,attempt,1: A,1.0,2: B,1.0,n correct,n incorrect,score
        Ann Lee,1,2,x,1.0,x,0.0,1,1,1.0
        Ann Lee,1,1,x,0.0,x,1.0,1,1,1.0
        """,
        "Canvas quiz analysis",
        {"A": 1, "B": 1},
        {"Ann Lee": [0, 1]},
    ),
    "canvas question drawn only in an attempt that does not count": (
        """
        name,id,attempt,1: A,1.0,2: B,1.0,n correct,n incorrect,score
        Ann Lee,1,2,x,1.0,,,1,0,1.0
        Ann Lee,1,1,,,x,0.0,0,1,0.0
        """,
        "Canvas quiz analysis",
        {"A": 1},
        {"Ann Lee": [1]},
    ),
    "long table of numbers in any order": (
        """
        score,attempt,item_id,student_id
        0.5,1,7,100
        1,2,7,100
        0,1,8,100
        1,1,8,200
        """,
        "Long table",
        {"7": None, "8": None},
        {"100": [1, 0], "200": [None, 1]},
    ),
    "moodle in french": (
        """
        Prénom,Nom de famille,Numéro d'identification,Adresse de courriel,Devoir\u00a0Essai (Brut),Total de Labos (Brut),Oral (Pourcentage),Total du cours (Brut),Dernier téléchargement depuis ce cours
        Ann,Lee,,a@example.edu,12.50,12.50,80.00 %,30.00,1764590400
        Bo,Ray,,b@example.edu,-,-,55.00 %,11.00,1764590400
        """,
        "Moodle grades",
        {"Devoir Essai": None, "Oral": 100},
        {"Ann Lee": [12.5, 80], "Bo Ray": [None, 55]},
    ),
    "moodle letters, twins, a suspended student and namesake items": (
        """
        First name,Surname,Email address,Suspended,Quiz: A (Letter),Quiz: A (Percentage),Total Recall (Letter),Quiz: Sum total (Real),Labs total (Real),Course total (Real),Last downloaded from this course
        Ann,Lee,a@example.edu,,B,85.00 %,A-,3.00,1.00,9.00,1764590400
        Bo,Ray,b@example.edu,Yes,-,-,C,4.00,2.00,7.00,1764590400
        """,
        "Moodle grades",
        {"Quiz: A": 100, "Total Recall": None, "Quiz: Sum total": None},
        {"Ann Lee": [85, 3.7, 3], "Bo Ray": [None, 2, 4]},
    ),
    "moodle in an unknown language": (
        """
        Etunimi,Sukunimi,Tunnistenumero,Sähköposti,Tentti: A (Pisteet),Tentti: A (Prosentti),Essee (Pisteet),Essee (Prosentti),Kurssi yhteensä (Pisteet),Kurssi yhteensä (Prosentti),Viimeksi ladattu
        Ann,Lee,12,a@example.edu,8.00,80.00 %,-,-,40.00,40.00 %,1764590400
        Bo,Ray,7,b@example.edu,5.00,50.00 %,3.00,30.00 %,35.00,35.00 %,1764590400
        """,
        "Moodle grades",
        {"Tentti: A": None, "Essee": None},
        {"Ann Lee": [8, None], "Bo Ray": [5, 3]},
    ),
    "moodle quiz in german": (
        """
        Nachname,Vorname,E-Mail-Adresse,Status,Begonnen,Beendet,Dauer,"Bewertung/3,00","F 1 /1,00","F 2 /2,00"
        Lee,Ann,a@example.edu,In Bearbeitung,6. Oktober 2025 10:57,-,-,-,"1,00","2,00"
        Lee,Ann,a@example.edu,Beendet,7. Oktober 2025 10:57,7. Oktober 2025 11:00,3 Minuten,"0,50","0,50",-
        Ray,Bo,b@example.edu,Beendet,7. Oktober 2025 10:57,7. Oktober 2025 11:00,3 Minuten,"2,50","1,00","1,50"
        Gruppendurchschnitt,,,,,,,"1,50","0,75","0,75"
        Gesamtdurchschnitt,,,,,,,"1,50","0,75","0,75"
        """,
        "Moodle quiz report",
        {"F 1": 1, "F 2": 2},
        {"Ann Lee": [0.5, None], "Bo Ray": [1, 1.5]},
    ),
    "moodle log in german": (
        """
        Zeit,Vollständiger Name,Betroffene/r Nutzer/in,Ereigniskontext,Komponente,Ereignisname,Beschreibung,Herkunft,IP-Adresse
        "3.10.25, 12:00",Ann Lee,-,Test: A,Test,x,The user with id '1' viewed the 'quiz' activity with course module id '3'.,web,192.0.2.1
        "3.10.25, 12:00",Ann Lee,-,Test: A,Test,x,The user with id '1' viewed the 'quiz' activity with course module id '3'.,web,192.0.2.1
        "2.10.25, 12:00",Bo Ray,-,Kurs: B,System,x,The user with id '2' viewed the course with id '9'.,web,192.0.2.2
        """,
        "Moodle log",
        {"Test: A": None},
        {"Ann Lee": [2], "Bo Ray": [0]},
    ),
    "blackboard of old": (
        """
        Last Name,First Name,Username,Student ID,Last Access,Availability,Child Course ID,Quiz [Total Pts: 10],Lab [Total Pts: 20 Percentage] |5,Art [Total Pts: 50 Letter] |6,Form [Total Pts: 1 Complete/Incomplete] |7
        Lee,Ann,alee,,2025-11-15 16:55:26,Yes,11,In Progress,85.00,B,Complete
        Ray,Bo,bray,,,No,12,7.00,Needs Marking(7.00),A,Incomplete
        Orr_PreviewUser,Cy,corr,,,Yes,,9.00,,,
        """,
        "Blackboard grades",
        {"Quiz": 10, "Lab": 100, "Art": None, "Form": None},
        {"Ann Lee": [None, 85, 3, 1], "Bo Ray": [7, None, 4, 0]},
    ),
    "blackboard test in random order": (
        """
        Username,Last Name,First Name,Question ID 1,Question 1,Answer 1,Possible Points 1,Auto Score 1,Manual Score 1,Question ID 2,Question 2,Answer 2,Possible Points 2,Auto Score 2,Manual Score 2
        alee,Lee,Ann,Question ID 1,Add,4,2,2,,Question ID 2,Explain,So,5,0,4
        bray,Ray,Bo,Question ID 1,Explain,Thus,5,3,1,Question ID 2,Add,5,2,0,
        """,
        "Blackboard test results",
        {"Add": 2, "Explain": 5},
        {"Ann Lee": [2, 4], "Bo Ray": [0, 1]},
    ),
    "brightspace symbols and twins": (
        """
        Username,Lab Points Grade <PassFail MaxPoints:5>,Lab Weighted Grade <PassFail MaxPoints:5>,Lab Scheme Symbol,Art Grade Symbol <Selectbox MaxPoints:10>,Best Formula Grade <Formula MaxPoints:10>,End-of-Line Indicator
        #alee,5,2.5,Pass,B,7,#
        #bray,0,0,Fail,A,3,#
        """,
        "Brightspace grades",
        {"Lab": 5, "Art": None},
        {"alee": [5, 3], "bray": [0, 4]},
    ),
    "brightspace attempts, a row an option": (
        """
        Org Defined ID,Username,FirstName,LastName,Attempt #,Q #,Q Text,Answer,Score,Out Of
        1,alee,Ann,Lee,1,1,Add,a,2,2
        1,alee,Ann,Lee,1,1,Add,b,2,2
        2,bray,Bo,Ray,1,1,Add,a,0,2
        2,bray,Bo,Ray,1,2,Halve,a,1,3
        """,
        "Brightspace quiz attempts",
        {"Add": 2, "Halve": 3},
        {"Ann Lee": [2, None], "Bo Ray": [0, 1]},
    ),
    "classroom in spanish": (
        """
        Apellidos,Nombre,Dirección de correo electrónico,Ensayo,Prueba
        Fecha,,,3 oct 2025,7 oct 2025
        Puntos,,,10,20
        Lee,Ann,a@example.edu,7,
        Ray,Bo,b@example.edu,4,11
        Media de la clase,,,5.5,11
        """,
        "Google Classroom grades",
        {"Ensayo": 10, "Prueba": 20},
        {"Ann Lee": [7, None], "Bo Ray": [4, 11]},
    ),
    "classroom without labels": (
        """
        Last Name,First Name,Email Address,Overall grade,Essay,Quiz
        ,,,,"Oct 3, 2025","Oct 7, 2025"
        ,,,,10,20
        Lee,Ann,a@example.edu,70%,12,
        Ray,Bo,b@example.edu,50%,4,11
        """,
        "Google Classroom grades",
        {"Essay": 10, "Quiz": 20},
        {"Ann Lee": [12, None], "Bo Ray": [4, 11]},
    ),
    "google forms in french, without e-mail": (
        """
        Horodateur,Score total,Nom,Nom [Score],Nom [Commentaires],Prénom,Prénom [Score],Prénom [Commentaires],2+2,2+2 [Score],2+2 [Commentaires]
        2025/10/06 9:02:35,"0,00 / 2",Lee,-- / 0,,Ann,-- / 0,,5,"0,00 / 2",
        2025/10/06 9:03:35,"1,50 / 2",Ray,-- / 0,,Bo,-- / 0,,4,"1,50 / 2",
        2025/10/06 9:04:35,"2,00 / 2",Lee,-- / 0,,Ann,-- / 0,,4,"2,00 / 2",
        """,
        "Google Forms quiz",
        {"2+2": 2},
        {"Ann Lee": [2], "Bo Ray": [1.5]},
    ),
    "gradescope titles that sound like other things": (
        """
        Name,SID,Email,Sections,Total,Total - Max Points,Study,Study - Max Points,Class - Notes,Class - Notes - Max Points
        Ann Lee,,a@example.edu,1,3,5,4,10,1,2
        Bo Ray,7,b@example.edu,2,2,5,,10,2,2
        """,
        "Gradescope course",
        {"Total": 5, "Study": 10, "Class - Notes": 2},
        {"Ann Lee": [3, 4, 1], "Bo Ray": [2, None, 2]},
    ),
    "teams as a long table": (
        """
        Maths 9 grades
        Full Name,First Name,Last Name,Email Address,Assignments,Due Date,Status,Feedback,Points,Max Points,Percent
        Ann Lee,Ann,Lee,a@example.edu,Essay,2025-10-03,Returned,,7,10,70%
        Ann Lee,Ann,Lee,a@example.edu,Quiz,2025-10-07,Viewed,,,20,
        Bo Ray,Bo,Ray,b@example.edu,Essay,2025-10-03,Returned,Good,4,10,40%
        Bo Ray,Bo,Ray,b@example.edu,Quiz,2025-10-07,Returned,,11,20,55%
        """,
        "Long table",
        {"Essay": 10, "Quiz": 20},
        {"Ann Lee": [7, None], "Bo Ray": [4, 11]},
    ),
    "microsoft forms, anonymous": (
        """
        ID,Start time,Completion time,Email,Name,Total points,Quiz feedback,What is your name?,Points - What is your name?,Feedback - What is your name?,Year,Points - Year,Feedback - Year
        1,10/6/25 9:00,10/6/25 9:10,anonymous,,1,,Ann Lee,,,1989,1,
        2,10/6/25 9:00,10/6/25 9:10,anonymous,,0,,Bo Ray,,,1961,0,
        """,
        "Microsoft Forms quiz",
        {"Year": None},
        {"Ann Lee": [1], "Bo Ray": [0]},
    ),
    "open edx problems that share a heading": (
        """
        Student ID,Email,Username,Enrollment Status,Grade,P (Earned),P (Possible),P (Earned),P (Possible)
        1,a@example.edu,alee,enrolled,0.5,Not Available,Not Available,2.0,3.0
        2,b@example.edu,bray,unenrolled,0.1,1.0,2.0,Not Attempted,3.0
        """,
        "Open edX problem report",
        [("P", 2), ("P", 3)],
        {"alee": [None, 2], "bray": [1, None]},
    ),
    "sakai with decimal commas": (
        """
        "Student ID";"Student Name";"Essay [12,5]";"* Essay";"# Course Grade"
        "alee";"Lee, Ann";"11,5";"7";"92"
        "bray";"Ray, Bo";"";"";"0"
        """,
        "Sakai gradebook",
        {"Essay": 12.5},
        {"Lee, Ann": [11.5], "Ray, Bo": [None]},
    ),
    "oulad": (
        """
        id_assessment,id_student,date_submitted,is_banked,score
        1752,11391,18,0,78
        1752,28400,22,0,?
        1753,28400,50,0,40
        1753,28400,52,0,61
        """,
        "OULAD assessments",
        {"1752": None, "1753": None},
        {"11391": [78, None], "28400": [None, 61]},
    ),
    "datashop": (
        """
        Row\tAnon Student Id\tProblem Name\tStep Name\tCorrect First Attempt\tKC(Default)
        1\ts1\tP1\tx\t1\tAdd
        2\ts1\tP2\tx\t0\tAdd
        3\ts2\tP1\tx\t0\tAdd
        """,
        "DataShop steps",
        {"P1 x": None, "P2 x": None},
        {"s1": [1, 0], "s2": [0, None]},
    ),
    "oneroster": (
        """
        sourcedId,status,lineItemSourcedId,studentSourcedId,scoreStatus,score,scoreDate
        r1,active,li1,s1,fully graded,8.5,2025-10-03
        r2,active,li1,s2,fully graded,6,2025-10-03
        """,
        "OneRoster results",
        {"li1": None},
        {"s1": [8.5], "s2": [6]},
    ),
    "qualtrics": (
        """
        StartDate,EndDate,Status,Progress,Duration (in seconds),Finished,ResponseId,RecipientLastName,LocationLatitude,UserLanguage,Q1,Q2,Q3
        Start Date,End Date,Response Type,Progress,Duration (in seconds),Finished,Response ID,Recipient Last Name,Location Latitude,User Language,I like maths,I ask for help,What is your age?
        "{""ImportId"":""startDate""}",{},{},{},{},{},"{""ImportId"":""_recordId""}",{},{},{},"{""ImportId"":""QID1""}",{},{}
        2025-10-06 09:00:00,2025-10-06 09:01:00,Survey Preview,100,60,True,R_0,,51.5,EN,Agree,Never,40
        2025-10-06 09:00:00,2025-10-06 09:01:00,IP Address,100,61,True,R_1,,51.5,EN,Strongly agree,Often,14
        2025-10-06 09:00:00,2025-10-06 09:01:00,IP Address,50,62,False,R_2,,51.5,EN,Disagree,Prefer not to say,15
        """,
        "Qualtrics survey",
        {"I like maths": None, "I ask for help": None},
        {"R_1": [5, 4], "R_2": [2, None]},
    ),
    "chic": (
        """
        ; tidy ;total;female s;math p
        e1;1;0,5;1;12,5
        e2;0;1;0;8
        """,
        "CHIC table",
        {"tidy": None, "total": None, "math": None},
        {"e1": [1, 0.5, 12.5], "e2": [0, 1, 8]},
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_export(read, marks, name):
    text, source, items, expected = EXPORTS[name]
    book = read(text)
    assert book.source == source
    assert [(item.name, item.max_points) for item in book.items] == list(
        items.items() if isinstance(items, dict) else items
    )
    assert marks(book)[1] == expected
    assert bool(book.cautions) == ("unknown language" in name)


def test_chic_suffixes(read):
    book = read(EXPORTS["chic"][0])
    assert [item.interval for item in book.items] == [False, False, True]
    assert book.attributes == {"female": ("1", "0")}


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("Surname,First name,State,Grade/10.00,Response 1\nLee,Ann,Finished,5.00,4\n", "Grades report"),
        ("Timestamp,Score,What is 2+2?\n10/6/2025 9:10:17,3 / 5,4\n", "download the responses as CSV"),
    ],
)
def test_an_export_without_marks_for_questions_names_the_right_one(read, text, remedy):
    with pytest.raises(InputError, match=remedy):
        read(text)


def test_what_a_gradebook_keeps_besides_marks(samples):
    canvas = read_gradebook(samples / "canvas_gradebook.csv")
    assert canvas.identifiers["SIS User ID"][0] == "00230674"
    assert canvas.attributes["Section"][:2] == ("Section 1", "Section 2")
    assert (
        canvas.describe()
        == "Canvas gradebook: 24 students, 8 items, 11 blanks. Left out: 3 rows, 23 columns."
    )
    brightspace = read_gradebook(samples / "brightspace_grades.csv")
    assert brightspace.identifiers["OrgDefinedId"][0] == "0085037"
    assert [item.category for item in brightspace.items] == ["Labs"] * 3 + ["Quizzes"] * 2 + [None]
    assert read_gradebook(samples / "google_classroom.csv").items[0].date == "2025-10-03"


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("canvas_gradebook.csv", "marks"),
        ("long_assistments.csv", "binary"),
        ("moodle_completion.csv", "binary"),
        ("moodle_logs.csv", "counts"),
        ("survey_likert.csv", "ordinal"),
        ("teacher_students_in_columns.csv", "ordinal"),
    ],
)
def test_item_kinds(samples, name, kind):
    assert {item.kind for item in read_gradebook(samples / name).items} == {kind}


LOG = """
    Time,User full name,Event context,Description
    "{}",Ann Lee,Page: B,The user with id '1' viewed course module id '2'.
    "{}",Ann Lee,Page: A,The user with id '2' viewed course module id '1'.
    "{}",Ann Lee,Page: C,The user with id '1' viewed course module id '3'.
"""


@pytest.mark.parametrize(
    "times",
    [
        ("2/11/25, 13:05", "3/10/25, 00:10", "2/11/25, 09:00"),
        ("2025-11-02 13:05:00", "2025-10-03 00:10:00", "2025-11-02 09:00:00"),
        ("2 November 2025, 1:05 PM", "3 October 2025, 12:10 AM", "2 November 2025, 9:00 AM"),
    ],
)
def test_a_log_keeps_its_events_in_order_and_namesakes_apart(read, times):
    book = read(LOG.format(*times))
    assert book.students == ("Ann Lee", "Ann Lee")
    assert [book.items[item].name[-1] for item in book.events.items] == ["A", "C", "B"]
    assert book.events.students.tolist() == [1, 0, 0]
    assert book.events.seconds.tolist() == [1759450200, 1762074000, 1762088700]
    assert book.select([0]).events.items.tolist() == [2, 0]


def test_responses_follow_their_order_id(read):
    book = read("order_id,user_id,problem_id,correct\n10,1,5,1\n9,1,5,0\n11,1,6,0\n")
    assert book.events.marks.tolist() == [0, 1, 0]
    assert book.scores.tolist() == [[1, 0]]
