import os

from searchkit.workers import Workers


def test_results_come_in_order():
    with Workers(2) as workers:
        assert list(workers.map(abs, range(0, -20, -1))) == list(range(20))


def test_the_pool_works_on_after_a_worker_dies():
    with Workers(1) as workers:
        assert workers.submit(os._exit, 1).exception()
        assert workers.submit(abs, -3).result() == 3
