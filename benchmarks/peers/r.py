"""Timing R's packages on the same data. Starting R, loading a package and reading the table are not timed."""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.peers.contest import InR
from benchmarks.timing import BUDGET, LONG_RUN, Clock
from core.arrays import Floats

# The same rule as `timing.median_seconds`. A dot is printed before each run.
_SCRIPT = """
for (name in {packages}) suppressMessages(library(name, character.only = TRUE))
x <- as.data.frame(matrix(readBin("table", "double", {cells}), ncol = {items}))
names(x) <- {names}
{variables}
times <- c()
while (!length(times) || (times[1] < {long_run} && sum(times[-1]) < {budget})) {{
  cat("."); flush(stdout())
  start <- {clock}
  capture.output(outcome <- suppressMessages(suppressWarnings({{ {code} }})))
  times <- c(times, {clock} - start)
}}
write(median(if (length(times) > 1) times[-1] else times), "seconds")
write.table(unclass(as.matrix(outcome)), "outcome", row.names = FALSE, col.names = FALSE, na = "nan")
"""


def time_in_r(
    work: InR, table: pd.DataFrame, options: Mapping[str, Any], limit: float, clock: Clock
) -> tuple[float, Floats]:
    """Raises TimeoutError if a run takes over `limit` seconds, and OSError if R is absent or fails."""
    script = _SCRIPT.format(
        packages=_literal(work.packages),
        cells=table.size,
        items=table.shape[1],
        names=_literal(table.columns),
        variables="\n".join(f"{name} <- {_literal(value)}" for name, value in options.items()),
        long_run=LONG_RUN,
        budget=BUDGET,
        clock="sum(proc.time()[-3])" if clock is time.process_time else "as.numeric(Sys.time())",
        code=work.code,
    )
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "table").write_bytes(table.to_numpy(np.float64).tobytes("F"))
        (folder / "script.R").write_text(script)
        command = ["Rscript", "script.R"]
        with subprocess.Popen(command, 0, cwd=folder, stdout=subprocess.PIPE, process_group=0) as r:
            while r.stdout.read(1):
                if not wait([r.stdout], limit):
                    os.killpg(r.pid, signal.SIGKILL)  # psych forks workers of its own
                    raise TimeoutError
        if r.returncode:
            raise ChildProcessError("R stopped with an error")
        return float((folder / "seconds").read_text()), np.loadtxt(folder / "outcome")


def _literal(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return repr(value) if isinstance(value, str | int | float) else f"c({', '.join(map(_literal, value))})"
