"""Names for the array types that pass between modules."""

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Floats32 = NDArray[np.float32]
type Ints = NDArray[np.int64]
type Labels = NDArray[np.int32]
type Mask = NDArray[np.bool_]
