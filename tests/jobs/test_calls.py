import multiprocessing
import os
import time

import pytest

import melseg
from melseg.detectors import registry
from melseg.jobs.calls import local_workers
from tests.jobs.batches import write_tunes


def height(melody):
    return melody.pitch


def test_bench_gives_the_same_report_with_workers(run, tmp_path, monkeypatch, start_method):
    monkeypatch.setattr(registry, "_registered", {})
    melseg.register("height")(height)
    corpus = write_tunes(tmp_path / "marked", "CDE2 z2 FG|\nA4 z2 {}B|\nc8|")
    detectors = ("-d", "lbdm", "-d", "height", "-d", "neural")
    bench = ("bench", corpus, "--line-phrases", *detectors, "-f", "json")
    together = run(*bench, "-j", 2)
    assert together.status == 0
    assert together == run(*bench)


def test_a_dead_worker_is_a_plain_error():
    with pytest.raises(melseg.MelsegError, match="worker process died"), local_workers(1) as submit:
        submit(os._exit, 9)()


def test_workers_end_with_the_block():
    with local_workers(2) as submit:
        submit(time.sleep, 3600)
        assert submit(os.getpid)() != os.getpid()
    assert not multiprocessing.active_children()
