import subprocess
import sys

import numpy as np
import pytest

import core
from core.clustering.kmeans import KMeansOptions


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (3, (3,)),
        (np.int64(3), (3,)),
        ("3", (3,)),
        (range(2, 5), (2, 3, 4)),
        ("2..4", (2, 3, 4)),
        ("5,2", (2, 5)),
    ],
)
def test_k_is_a_number_or_a_range(given, expected):
    assert KMeansOptions.parse({"k": given}).k == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "from 1"),
        ({"k": range(1, 10**12)}, "limit of 50"),
        ({"k": "8..2"}, "smaller number first"),
        ({"k": "many"}, "whole number"),
        ({"k": 2.5}, "whole number"),
        ({"items": 3}, "“items”"),
        ({"where": "Section"}, "“where”.*Section=Morning"),
        ({"where": 3}, "“where”"),
        ({"scale": "log"}, "'zscore', 'percent' or 'none'"),
        ({"restarts": 0}, "“restarts”.*1"),
        ({"colour": "red"}, "no option “colour”"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(core.InputError, match=message):
        core.analyse(np.eye(4), "kmeans", **options)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"Section": "A"}, {"Section": ("A",)}),
        ({"Section": ["A", "B"], "Year": 7}, {"Section": ("A", "B"), "Year": ("7",)}),
        (["Section=Section 1", "Section = B"], {"Section": ("Section 1", "B")}),
        ("Year=7", {"Year": ("7",)}),
    ],
)
def test_a_filter_is_a_mapping_or_conditions(given, expected):
    assert KMeansOptions.parse({"where": given}).where == expected


def test_an_unknown_method_lists_the_known_ones():
    with pytest.raises(core.InputError, match=r"Choose from: .*kmeans"):
        core.analyse(np.eye(4), "magic")


def test_declarations_import_no_kernels():
    script = "import sys, core.registry; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
