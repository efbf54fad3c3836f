import time
from concurrent.futures import ThreadPoolExecutor

import numba

from core import kernels


def test_kernels_declared_at_the_same_time_all_get_their_own_cache_folder(monkeypatch):
    def folder_after_a_moment(function, cache):
        time.sleep(0.002)
        return numba.config.CACHE_DIR

    monkeypatch.setattr(kernels, "_compile", folder_after_a_moment)
    before, alone = numba.config.CACHE_DIR, kernels.kernel(folder_after_a_moment)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(kernels.kernel, [folder_after_a_moment] * 20)) == {alone}
    assert before == numba.config.CACHE_DIR
