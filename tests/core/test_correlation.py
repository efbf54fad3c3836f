import numpy as np
import pandas as pd
import pytest

from core.correlation import pairwise_correlations


@pytest.mark.parametrize("blanks", [0, 0.2, 0.7])
def test_agrees_with_pandas(blanks):
    generator = np.random.default_rng(0)
    marks = generator.integers(0, 3, (14, 9)) + 1000.0
    marks[:, 0] = 7
    marks[generator.random(marks.shape) < blanks] = np.nan
    np.testing.assert_allclose(pairwise_correlations(marks), pd.DataFrame(marks).corr(), atol=1e-9)
