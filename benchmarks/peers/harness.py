"""Holding a contest. A peer runs in a process of its own, and is stopped once it has clearly lost."""

import os
import signal
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context
from multiprocessing.connection import Connection
from typing import Any

from threadpoolctl import threadpool_limits

import core
from benchmarks.cases import SIZES, case_in_python, cells_of, shape_of, spelt
from benchmarks.peers.contest import CLASS, Answers, Contest, InR, Peer, Quality
from benchmarks.peers.r import time_in_r
from benchmarks.timing import Clock, bold_if, duration, median_seconds, times
from core.blas import one_blas_thread
from core.gradebook.model import Gradebook

_QUICK = 2.0  # seconds, under which a peer is tried on one thread as well as on all


@dataclass(frozen=True)
class Result:
    """One peer at one size. If it was `stopped`, `theirs` is only how long it was given."""

    contest: Contest
    peer: Peer
    size: str
    ours: float
    theirs: float
    stopped: bool = False
    quality: Quality | None = None

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours

    @property
    def target(self) -> float:
        usual = 10 if shape_of(self.size)[0] <= CLASS else 2
        return 0 if self.peer.targets is None else self.peer.targets.get(self.size, usual)

    @property
    def slow(self) -> bool:
        return self.ratio < self.target

    def speed(self) -> str:
        return bold_if(self.slow, "over " * self.stopped + times(self.ratio))

    def verdict(self) -> str:
        return bold_if(self.quality.shortfall > 1, self.quality.text) if self.quality else ""

    def cells(self) -> list[str]:
        about = [self.contest.name, spelt(self.size), self.peer.name]
        return [
            *about,
            duration(self.ours),
            self.speed(),
            f"{self.target:g}x" if self.target else "none",
            self.verdict(),
        ]

    def misses(self) -> Iterator[str]:
        about = f"{self.contest.name}, {spelt(self.size)}, against {self.peer.name}"
        if self.slow:
            yield f"{about}: {self.speed().strip('*')}, short of {self.target:g}x"
        if self.quality and self.quality.shortfall > 1:
            yield f"{about}: {self.quality.text}"


def patience(ours: float) -> float:
    """Twelve times our time and at least 5 s. Past 8 s, only enough to show that the target of 2 is met."""
    return max(5, min(12 * ours, 8), 2.1 * ours)


def hold(contest: Contest, sizes: Sequence[str], seed: int, clock: Clock) -> Iterator[Result]:
    """A contest's own sizes are run as far as they have no more cells than the largest of `sizes`."""
    _ours(contest, "300x12", seed + 1)[0]()  # loads the kernels
    most = max(map(cells_of, sizes))
    own = [size for size in contest.sizes if cells_of(size) <= most or SIZES[-1] in sizes]
    for size in own if contest.sizes else sizes:
        work, table, options = _ours(contest, size, seed)
        try:
            seconds, ours = median_seconds(work, clock=clock)
        except core.InputError as error:
            print(f"{contest.name}, {spelt(size)}: refused. {error}", flush=True)
            continue
        if isinstance(options.get("k"), range):
            options["k"] = [solution.k for solution in ours.solutions]
        options |= contest.told(ours) if contest.told else {}
        for peer in (peer for peer in contest.peers if shape_of(size)[0] <= peer.most_students):
            limit = patience(seconds)
            try:
                their_seconds, theirs = _theirs(peer, table, options, limit, clock)
                quality = contest.quality(Answers(table, ours, theirs, seed))
                result = Result(contest, peer, size, seconds, their_seconds, quality=quality)
            except TimeoutError:
                result = Result(contest, peer, size, seconds, limit, stopped=True)
            except OSError as error:
                print(f"{contest.name}, {spelt(size)}: {peer.name} is skipped. {error}", flush=True)
                continue
            print(" | ".join(result.cells()), flush=True)
            yield result


def summary(results: Sequence[Result], sizes: Sequence[str]) -> list[str]:
    """A contest's peers, its time and lead over the fastest at each size, and its worst quality."""
    by_size = ([each for each in results if each.size == size] for size in sizes)
    fastest = [min(found, key=lambda each: each.theirs, default=None) for found in by_size]
    judged = (each for each in results if each.quality)
    worst = max(judged, key=lambda each: each.quality.shortfall, default=None)
    return [
        "; ".join(dict.fromkeys(each.peer.name for each in fastest if each)),
        *(f"{duration(each.ours)}, {each.speed()}" if each else "" for each in fastest),
        worst.verdict() if worst else "",
    ]


def _ours(contest: Contest, size: str, seed: int) -> tuple[Callable[[], Any], Any, dict[str, Any]]:
    """Our side ready to run, the table and the options."""
    if contest.table:
        table, options = contest.table(*shape_of(size), seed), {}
    else:
        table, options = case_in_python(contest.name, size, seed)
    options |= contest.options(table) if callable(contest.options) else contest.options
    if contest.ours:
        return one_blas_thread()(partial(contest.ours, table, **options)), table, options
    method = contest.name.split()[0].rstrip(",")
    return partial(core.analyse, table, method, **{"checks": False} | options), table, options


def _theirs(
    peer: Peer, table: Any, options: Mapping[str, Any], limit: float, clock: Clock
) -> tuple[float, Any]:
    if isinstance(peer.work, InR):
        return time_in_r(peer.work, table, options, limit, clock)
    given = table.events if isinstance(table, Gradebook) else table
    work, found = partial(peer.work, given, **options), []
    # Processor time is least on one thread.
    for threads in (1,) if clock is time.process_time else (os.cpu_count(), 1):
        try:
            found.append(_time_in_child(work, threads, limit, clock))
        except TimeoutError:
            if not found:
                raise
        if found[0][0] > _QUICK:
            break
    return min(found, key=lambda timing: timing[0])


def _time_in_child(work: Callable[[], Any], threads: int, limit: float, clock: Clock) -> tuple[float, Any]:
    context = get_context("forkserver")
    context.set_forkserver_preload([__name__])
    answer, sending = context.Pipe(duplex=False)
    child = context.Process(target=_child, args=(work, threads, limit, clock, sending))
    child.start()
    sending.close()
    try:
        return answer.recv()
    except EOFError:
        child.join()
        if child.exitcode == -signal.SIGALRM:
            raise TimeoutError from None
        raise ChildProcessError("It stopped with an error.") from None


def _child(work: Callable[[], Any], threads: int, limit: float, clock: Clock, answer: Connection) -> None:
    """The timer's signal ends the process, even in the middle of a call to C."""

    def limited() -> Any:
        signal.setitimer(signal.ITIMER_REAL, limit)
        return work()

    warnings.simplefilter("ignore")  # the peers' notes on convergence
    with threadpool_limits(threads):
        timing = median_seconds(limited, clock=clock)
    signal.setitimer(signal.ITIMER_REAL, 0)
    answer.send(timing)
