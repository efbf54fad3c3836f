import csv
import io

import openpyxl
import pytest

from cohortlens.service.classes import File
from core.clustering.kmeans import KMeansOptions


def upload(client, name, data):
    return client.post("/upload", data={"file": (io.BytesIO(data), name)}).json


def test_an_upload_leads_to_its_clusters(client, space, canvas):
    address = upload(client, canvas.name, canvas.data)["address"]
    ((group, _),) = space.classes.listed()
    assert address == f"/classes/{group.id}/overview"


@pytest.mark.parametrize(("data", "cause"), [(b"", "is empty"), (b"%PDF-1.7 x", "is a PDF")])
def test_a_bad_upload_names_its_cause_and_loses_nothing(client, space, canvas, data, cause):
    upload(client, canvas.name, canvas.data)
    assert cause in upload(client, "grades.csv", data)["problem"]
    assert [group.name for group, _ in space.classes.listed()] == ["canvas_gradebook"]


@pytest.fixture
def download(client, space, until):
    lines = ["Name,=SUM(A1),<b>x</b>,Change", "=1+1,9,8,-2", "@cmd,8,9,-1.5", "-Lee,2,3,4", "Zoë,1,,5"]
    class_id = space.classes.create([File("=odd\r\nna\x7fme.csv", "\n".join(lines).encode())])
    analysis_id = space.analyses.submit(
        space.classes.get(class_id)[1], "kmeans", KMeansOptions(k="1..3", checks=False)
    )
    until(space, analysis_id)
    return lambda kind: client.get(f"/analyses/{analysis_id}/clusters.{kind}?k=2")


def test_a_download_is_named_without_control_characters(download):
    assert download("csv").headers["Content-Disposition"] == 'attachment; filename="=odd name clusters.csv"'


def test_a_csv_keeps_text_as_text_and_numbers_as_numbers(download):
    head, *rows = csv.reader(io.StringIO(download("csv").data.decode("utf-8-sig")))
    assert head == ["Student", "Cluster", "Fit", "'=SUM(A1)", "<b>x</b>", "Change"]
    assert rows == [
        ["'=1+1", "Cluster 1", "", "9", "8", "-2"],
        ["'@cmd", "Cluster 1", "", "8", "9", "-1.5"],
        ["'-Lee", "Cluster 2", "", "2", "3", "4"],
        ["Zoë", "Cluster 2", "", "1", "", "5"],
    ]


def test_a_workbook_holds_no_formula(download):
    workbook = openpyxl.load_workbook(io.BytesIO(download("xlsx").data))
    assert workbook.sheetnames == ["Roster", "Profiles", "Curves", "Set aside", "About"]
    assert "f" not in {cell.data_type for sheet in workbook for row in sheet for cell in row}
    assert [cell.value for cell in workbook["Roster"][2]] == ["=1+1", "Cluster 1", None, 9, 8, -2]
    assert [cell.value for cell in workbook["Profiles"][3]][3:] == [1.5, 3, 4.5]


def test_an_unknown_analysis_is_404(client):
    assert client.get("/analyses/0000/clusters.csv").status_code == 404
