import json
import os
import sys
import time
from zipfile import ZipFile

import pytest
from threadpoolctl import threadpool_info

import melseg
from melseg.core.errors import UsageError
from melseg.io.notices import MOST_NOTICES
from melseg.io.score import ReadOptions
from melseg.jobs import runner
from melseg.jobs.pool import in_pool
from tests.jobs.batches import TUNES, write_tunes

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="patches reach only forked workers")
OPTIONS = ("-d", "lbdm", "-f", "jsonl")


def spoil(monkeypatch, name, fault):
    read = runner.melodies_in

    def faulty(found, options):
        return fault() if found.source.endswith(name) else read(found, options)

    monkeypatch.setattr(runner, "melodies_in", faulty)


@pytest.mark.parametrize(
    ("fault", "options", "cause"),
    [
        (lambda: os._exit(9), ["-j", 2], "exit status 9"),
        (lambda: os.kill(os.getpid(), 9), [], "Killed"),
        (lambda: time.sleep(60), ["-j", 2, "--timeout", 1.5], "more than 1.5 s"),
    ],
)
def test_a_crash_or_hang_costs_one_file(run, tmp_path, monkeypatch, fault, options, cause):
    folder = write_tunes(tmp_path / "in")
    lines = [run("segment", path, *OPTIONS).out for path in sorted(folder.iterdir())]
    spoil(monkeypatch, "11.abc", fault)
    result = run("segment", folder, *OPTIONS, *options)
    assert (result.status, result.out) == (1, "".join(lines[:11] + lines[12:]))
    [message] = result.err.splitlines()
    assert "11.abc" in message
    assert cause in message


def test_workers_give_the_same_output(run, tmp_path, start_method):
    folder = write_tunes(tmp_path / "in")
    with ZipFile(folder / "20.mid", "w") as archive:  # a worker finds out what this is
        archive.write(folder / "00.abc", "a.abc")
        archive.writestr("b.mid", b"MThd")
    (folder / "30.xml").write_text("<settings/>")
    errors = []
    expected = [melody.source for melody in melseg.read_all(folder, on_error=errors.append)]
    result = run("segment", folder, *OPTIONS, "-j", 2)
    assert [json.loads(line)["source"] for line in result.out.splitlines()] == expected
    assert (len(expected), result.err) == (TUNES + 1, f"melseg: {errors[0]}\n")


def test_an_error_that_ends_the_run_comes_back(run, tmp_path, monkeypatch):
    def refuse():
        raise UsageError("not so")

    spoil(monkeypatch, "11.abc", refuse)
    result = run("segment", write_tunes(tmp_path / "in"), *OPTIONS, "-j", 2)
    assert (result.status, result.err) == (2, "melseg: not so\n")


def test_workers_share_one_count_of_notices(run, tmp_path):
    folder = write_tunes(tmp_path / "in", "[CEG]2 [DFA]2 [EGc]2 {}2|")
    result = run("segment", folder, *OPTIONS, "-j", 2)
    assert len(result.out.splitlines()) == TUNES
    *notices, closing = result.err.splitlines()
    assert len(notices) == MOST_NOTICES
    assert all(f"{number:02}.abc" in notice for number, notice in enumerate(notices))
    assert "no more notices" in closing


def test_workers_keep_to_one_thread_and_reading_stays_near(tmp_path):
    def threads(melodies):
        yield {pool["num_threads"] for pool in threadpool_info()} | {1}

    taken = []
    chunk = next(runner.in_chunks([str(write_tunes(tmp_path / "in"))], lambda: None))
    chunks = (taken.append(number) or chunk for number in range(1000))
    results = in_pool(chunks, runner.Job(ReadOptions(), threads), 2, 60)
    assert next(results).outcomes == [{1}]
    results.close()
    assert len(taken) < 40


@pytest.mark.parametrize(
    "wrong", [["--timeout", 0], ["--timeout", "nan"], ["--resume"], ["--scheduler", "", "-j", 2]]
)
def test_wrong_batch_options(run, tmp_path, wrong):
    assert run("segment", tmp_path, *OPTIONS, *wrong).status == 2
