import threading

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import core
from core.threads import over_rows, spread, stop_flag


def test_outcomes_keep_their_order_even_when_nested():
    assert spread(lambda a: spread(lambda b: a * b, range(3)), range(3)) == [[0, 0, 0], [0, 1, 2], [0, 2, 4]]


def test_a_failing_task_fails_the_whole():
    with pytest.raises(ZeroDivisionError):
        spread(lambda number: 1 / number, [2, 1, 0, 3])


def test_a_raising_report_stops_work_that_is_under_way():
    stopped = threading.Event()

    def work(_):
        while not stop_flag()[0]:
            stopped.wait(0.005)
        stopped.set()

    def cancel(_):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        spread(work, [0], cancel)
    assert stopped.wait(30)


def test_blocks_cover_every_row_once():
    blocks = over_rows(range, 10_001, 100)
    assert len(blocks) > 1
    assert [row for block in blocks for row in block] == list(range(10_001))


def test_an_analysis_limits_blas_and_then_gives_it_back():
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    marks, seen = np.random.default_rng(0).normal(size=(20, 3)), []
    core.analyse(marks, "kmeans", checks=False)
    with threadpool_limits(2, "blas"):
        before = threads()
        core.analyse(marks, "kmeans", checks=False, progress=lambda _: seen.append(threads()))
        assert (seen[0], threads()) == ({1}, before)
