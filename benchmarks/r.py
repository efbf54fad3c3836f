"""Timing R's packages on the same data, in the same run."""

import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from core.arrays import Floats

# As `timing.median_seconds`, after one run that is not timed unless it spends the whole budget.
_TIMER = """
timed <- function(work, name, budget) {
  times <- c()
  while (sum(times) < budget) {
    start <- Sys.time()
    capture.output(outcome <- suppressMessages(suppressWarnings(work())))
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  }
  write(median(if (length(times) > 1) times[-1] else times), paste0(name, ".seconds"))
  write.table(unclass(as.matrix(outcome)), paste0(name, ".outcome"), row.names = FALSE, col.names = FALSE,
              na = "nan")
}
"""


def has_r(*packages: str) -> bool:
    """Whether R and these packages are installed. If not, says that the benchmark is skipped."""
    wanted = "; ".join(f"stopifnot(nzchar(system.file(package = '{name}')))" for name in packages)
    if (
        shutil.which("Rscript")
        and not subprocess.run(["Rscript", "-e", wanted], capture_output=True).returncode
    ):
        return True
    print(f"Skipped: this benchmark needs R with {', '.join(packages)}.")
    return False


def timed_in_r(
    packages: Sequence[str], tables: Mapping[str, pd.DataFrame], calls: Mapping[str, str], budget: float = 1.5
) -> dict[str, tuple[float, Floats]]:
    """The median seconds and the numbers that each call gives. Each table is a data frame of its name.

    Starting R, loading the packages and reading the tables are not timed.
    """
    lines = [
        _TIMER,
        *(f"suppressMessages(library({name}))" for name in packages),
        *(f"{name} <- read.csv('{name}.csv')" for name in tables),
        *(
            f"timed(function() {{ {call} }}, {number}, {budget})"
            for number, call in enumerate(calls.values())
        ),
    ]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for name, table in tables.items():
            table.to_csv(folder / f"{name}.csv", index=False)
        (folder / "script.R").write_text("\n".join(lines))
        subprocess.run(["Rscript", "script.R"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        return {
            name: (
                float((folder / f"{number}.seconds").read_text()),
                np.loadtxt(folder / f"{number}.outcome"),
            )
            for number, name in enumerate(calls)
        }
