import multiprocessing
import os
import time
from contextlib import suppress

from searchkit.workers import Workers


def test_results_come_in_order():
    with Workers(2) as workers:
        assert list(workers.map(abs, range(0, -20, -1))) == list(range(20))


def test_the_pool_works_on_after_a_worker_dies():
    with Workers(1) as workers:
        assert workers.submit(os._exit, 1).exception()
        assert workers.submit(abs, -3).result() == 3


def _fail_among_workers():
    with suppress(ValueError), Workers(2) as workers:
        workers.submit(time.sleep, 0.3)
        time.sleep(0.1)
        raise ValueError


def test_a_child_process_ends_after_an_error_among_its_workers():
    child = multiprocessing.get_context("fork").Process(target=_fail_among_workers)
    child.start()
    child.join(30)
    child.kill()
    assert child.exitcode == 0
