"""Fifty teachers at once on the compose file's services, run as processes on loopback.

Each signs in, uploads a class of their own, and then asks for an analysis with a new seed every few seconds.
A wait runs from that request, through the page's own callbacks, until the finished roster is downloaded.
Needs the `test` extra, PostgreSQL and Redis, and Linux for the processes' CPU times.
"""

import argparse
import csv
import io
import math
import os
import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import core
from benchmarks.cases import simulated_marks
from tests.campus.client import Client, as_text, outputs_of
from tests.campus.deployment import Deployment
from tests.campus.provider import Provider

STUDENTS, ITEMS = 30, 12
MOST_TIMES_SLOWER = 5
# A campus's busiest hour: this share of its teachers at work, each asking this often, on cores this busy.
CAMPUS, AT_WORK, EVERY_SECONDS, BUSY = 2000, 0.1, 15, 0.6


@dataclass
class Rush:
    """Waits in seconds, and each service's CPU seconds for one analysis."""

    name: str
    alone: float
    waits: list[float]
    errors: list[str]
    cost: dict[str, float]

    @property
    def slow(self) -> float:
        return float(np.percentile(self.waits, 95))


class Teacher:
    def __init__(self, url: str, number: int) -> None:
        marks = simulated_marks("groups", STUDENTS, ITEMS, seed=number)
        marks.index = [f"Pupil {row} of {number}" for row in range(STUDENTS)]
        self.number, self.file = number, marks.to_csv(index_label="Name").encode()
        self.client = Client(url, f"teacher{number}")
        self.rosters: dict[tuple[int, bool], str] = {}

    def upload(self) -> None:
        self.client.open(f"{self.client.add_class('class.csv', self.file)}/clusters?method=kmeans")
        assert self.client.finish() == ""

    def analyse(self, checks: bool) -> float:
        client, seed, start = self.client, len(self.rosters) + 1, time.perf_counter()
        field = next(name for name in client.properties if name.startswith("{") and '"seed"' in name)
        client.properties[field]["value"] = seed
        client.properties[as_text({"switch": "checks"})]["checked"] = checks
        client.call(client.callback_of("settings-error.children"), f"{field}.value")
        assert (notice := client.finish()) == "", notice
        roster = client.get(f"{client.url}/analyses/{client.analysis}/clusters.csv")
        roster.raise_for_status()
        self.rosters[seed, checks] = roster.content.decode("utf-8-sig")
        return time.perf_counter() - start

    def draw(self) -> None:
        """The callbacks with which a browser draws a new result, and those that these set off."""
        client, changed = self.client, ["edition.data"]
        waiting = list(client.callbacks)
        for cause in changed:
            for callback in waiting.copy():
                inputs = ("{id}.{property}".format(**each) for each in callback["inputs"])
                if cause in inputs and client.belongs(callback):
                    waiting.remove(callback)
                    client.call(callback, cause)
                    for name, part in outputs_of(callback):
                        changed += [f"{name}.{part}", f"{name}.painted"]  # a relay passes its data on

    def work(self, checks: bool, every: float, until: float) -> list[float]:
        """At uneven intervals, and never waiting longer because the service is slow."""
        chance, waits = random.Random(self.number), []
        due = time.monotonic() + chance.uniform(0, every)
        while due < until:
            time.sleep(max(due - time.monotonic(), 0))
            waits.append(self.analyse(checks))
            due += every * chance.uniform(0.5, 1.5)
        return waits

    def mixed_up(self) -> int:
        """How many rosters differ from what Python gives for this teacher's file and that seed."""
        book, wrong = core.read_gradebook(self.file), 0
        for (seed, checks), roster in self.rosters.items():
            labels = core.analyse(book, "kmeans", seed=seed, checks=checks).to_dict()["labels"]
            rows = csv.DictReader(io.StringIO(roster))
            shown = {row["Student"]: (row.get("Cluster") or row.get("Band", "")).split()[-1] for row in rows}
            wrong += any(
                shown.get(name) != str(label + 1)
                for name, label in zip(book.students, labels, strict=True)
                if label >= 0
            )
        return wrong


def usage(campus: Deployment) -> dict[str, tuple[float, float]]:
    """CPU seconds and megabytes in memory of each service, with its child processes."""
    totals = {name.split()[0]: np.zeros(2) for name in campus.processes}
    for name, process in campus.processes.items():
        if process.poll() is None:
            children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            for pid in (process.pid, *children):
                fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
                # The proportional size, since PostgreSQL's processes share most of theirs.
                kilobytes = Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]
                seconds = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
                totals[name.split()[0]] += seconds, int(kilobytes) / 1000
    return {name: (seconds, megabytes) for name, (seconds, megabytes) in totals.items() if megabytes}


def cost(
    before: dict[str, tuple[float, float]], after: dict[str, tuple[float, float]], count: int
) -> dict[str, float]:
    return {name: (after[name][0] - before[name][0]) / count for name in after}


def print_table(head: str, rows: list[list[object]]) -> None:
    lines = [head, " | ".join(["---"] * len(rows[0])), *(" | ".join(map(str, row)) for row in rows)]
    print("".join(f"| {line} |\n" for line in lines), flush=True)


def rush(campus: Deployment, teachers: list[Teacher], checks: bool, every: float, seconds: float) -> Rush:
    """A few teachers one after another, and then all together."""
    alone = statistics.median(teacher.analyse(checks) for teacher in teachers[:15])
    before, until = usage(campus), time.monotonic() + seconds
    with ThreadPoolExecutor(len(teachers)) as pool:
        running = [pool.submit(teacher.work, checks, every, until) for teacher in teachers]
    waits = [wait for each in running if not each.exception() for wait in each.result()]
    errors = [repr(each.exception()) for each in running if each.exception()]
    name = f"{'with' if checks else 'without'} checks, every {every:g} s"
    return Rush(name, alone, waits, errors, cost(before, usage(campus), len(waits)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--teachers", type=int, default=50, choices=range(1, 201), metavar="N")
    parser.add_argument(
        "--seconds", type=int, default=12, choices=range(1, 301), metavar="N", help="of each rush"
    )
    parser.add_argument(
        "--every",
        type=float,
        nargs=2,
        default=[4, 6],
        help="mean seconds between a teacher's analyses, without the checks against chance and with them",
    )
    flags = parser.parse_args()
    with Provider() as provider, Deployment(provider, COHORTLENS_WARM_UP="false") as campus:
        campus.start("worker 2")
        campus.await_workers()
        with ThreadPoolExecutor(4) as pool:  # which also has every process load its kernels
            teachers = list(pool.map(lambda number: Teacher(campus.url, number), range(flags.teachers)))
            list(pool.map(Teacher.upload, teachers))
        rushes = [
            rush(campus, teachers, checks, every, flags.seconds)
            for checks, every in zip((False, True), flags.every, strict=True)
        ]
        for some in (teachers[:10], teachers[-10:]):  # the first round is for the imports
            before = usage(campus)
            for teacher in some:
                teacher.draw()
        drawing, analysing = cost(before, after := usage(campus), len(some)), rushes[-1].cost
        logged = (line for name in ("web", "worker") for line in campus.log(name).splitlines())
        errors = [line for line in logged if '"level": "error"' in line]
    errors += [error for each in rushes for error in each.errors]

    print_table(
        "k-means | Analyses | Alone, median | Together, median | 95th percentile | Against alone",
        [
            [
                each.name,
                len(each.waits),
                *(f"{wait * 1000:.0f} ms" for wait in (each.alone, statistics.median(each.waits), each.slow)),
                f"{each.slow / each.alone:.1f}x",
            ]
            for each in rushes
        ],
    )
    rate = CAMPUS * AT_WORK / EVERY_SECONDS
    print_table(
        f"Service | CPU for an analysis | To draw it | Memory | Cores for {CAMPUS:,} teachers",
        [
            [
                name,
                *(f"{seconds[name] * 1000:.0f} ms" for seconds in (analysing, drawing)),
                f"{after[name][1]:.0f} MB",
                math.ceil(rate * (analysing[name] + drawing[name]) / BUSY * 10) / 10,
            ]
            for name in analysing
        ],
    )
    mixed_up = sum(teacher.mixed_up() for teacher in teachers)
    print(f"Errors: {len(errors)}. Mixed-up results: {mixed_up}.", *dict.fromkeys(errors), sep="\n")
    return int(bool(errors or mixed_up or any(each.slow > MOST_TIMES_SLOWER * each.alone for each in rushes)))


if __name__ == "__main__":
    raise SystemExit(main())
