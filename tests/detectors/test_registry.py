import json
import subprocess
import sys
from typing import Literal

import numpy as np
import pytest

import melseg
from melseg.detectors import registry
from tests.tunes import EXAMPLES, line

TUNE = line([60, 62, 64, 76, 74, 72, 60, 62])


@pytest.fixture(autouse=True)
def clean_registry(monkeypatch):
    monkeypatch.setattr(registry, "_registered", {})
    registry._plugins.cache_clear()
    yield
    registry._plugins.cache_clear()


def test_a_registered_class_takes_typed_parameters():
    @melseg.register("leaps")
    class Leaps(melseg.Detector):
        picker = "threshold:value=0"
        least: float = 7
        way: Literal["up", "down"] = "up"

        def profile(self, melody):
            sign = 1 if self.way == "up" else -1
            return sign * melseg.attributes.interval(melody) >= self.least

    assert melseg.segment(TUNE, "leaps").boundaries == [3]
    result = next(melseg.segment_all([TUNE], "leaps:way=down,least=2.5"))
    assert (result.boundaries, result.detector) == ([6], "leaps:least=2.5,way=down")
    assert melseg.segment(TUNE, Leaps(least=1)).boundaries == [1, 2, 3, 7]


def test_a_class_may_write_its_own_init_and_segment():
    @melseg.register("halves")
    class Halves(melseg.Detector):
        def __init__(self, shift: int = 0):
            self.shift = shift

        def segment(self, melody):
            middle = len(melody) // 2 + self.shift
            return melseg.Segmentation(melody, [middle], np.zeros(len(melody)))

    assert [r.boundaries for r in melseg.segment_all([TUNE] * 2, "halves:shift=1")] == [[5], [5]]
    with pytest.raises(melseg.DetectorError, match=r"within 1\.\.7"):
        melseg.segment(TUNE, "halves:shift=4")


def test_a_function_is_a_detector_and_its_length_is_checked():
    melseg.register("height")(lambda melody: melody.pitch)
    melseg.register("short")(lambda melody: np.diff(melody.pitch))
    assert melseg.segment(TUNE, "height", picker="top:n=1").boundaries == [3]
    with pytest.raises(melseg.DetectorError, match=r"\(7,\) for 8 notes"):
        melseg.segment(TUNE, "short")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"detector": "lbmd"}, "Did you mean 'lbdm'.*grouper"),
        ({"detector": "grouper:lenght=8"}, "Did you mean 'length'.*longest"),
        ({"detector": "grouper:length=long"}, "length must be a number from 1"),
        ({"detector": "grouper:length=nan"}, "length must be a number"),
        ({"detector": "grouper:length"}, "give length a value"),
        ({"detector": "fixed:length=0"}, "a whole number from 1"),
        ({"detector": "lbdm:variant=matlab"}, "plain or miditoolbox or mtcfeatures"),
        ({"detector": "models/mine.npz"}, "no saved detector at models/mine.npz"),
        ({"picker": "treshold"}, "Did you mean 'threshold'"),
        ({"level": "phrases"}, "Did you mean 'phrase'"),
        ({"detector": "lbdm", "level": "section"}, "finds phrases, not sections"),
    ],
)
def test_a_mistake_gets_the_valid_choices(arguments, message):
    with pytest.raises(melseg.UsageError, match=message):
        melseg.segment_all([], **arguments)


def test_a_built_in_name_cannot_be_taken():
    with pytest.raises(melseg.UsageError, match="built-in"):
        melseg.register("lbdm")


def test_a_broken_plugin_is_reported_and_the_rest_work(tmp_path, monkeypatch, run):
    (tmp_path / "good_plugin.py").write_text("def height(melody):\n    return melody.pitch\n")
    (info := tmp_path / "plugins-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: plugins\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[melseg.detectors]\nbroken = missing_module:Thing\ngood = good_plugin:height\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert melseg.segment(TUNE, "good", picker="top:n=1").boundaries == [3]
    listing = run("detectors", "-f", "json")
    names = [record["name"] for record in json.loads(listing.out)]
    assert {"good", "lbdm"} <= set(names)
    assert "broken" not in names
    assert "'broken' does not load" in listing.err


def test_a_failing_detector_costs_only_that_melody(run):
    melseg.register("picky")(lambda melody: melody.pitch * (1 // ("Green" not in melody.title)))
    result = run("segment", EXAMPLES, "-d", "picky", "-f", "jsonl")
    assert (result.status, len(result.out.splitlines())) == (1, 2)
    assert "greensleeves.krn: picky failed: ZeroDivisionError" in result.err


def test_listing_and_segmenting_import_nothing_heavy():
    script = f"""
import sys, melseg
[melseg.get_detector(name) for name in melseg.detector_names()]
melseg.segment(tune := melseg.read({str(EXAMPLES / "ode-to-joy.mid")!r}))
played = tune.replace(onset=tune.onset * 1.137)
list(melseg.segment_all([tune, played] * 500))
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numba", "music21", "scipy", "sklearn", "torch", "lxml"} & set(loaded)


def test_a_benchmark_keeps_a_level_that_was_asked_for():
    clangs, sequences = melseg.benchmark(EXAMPLES, ["tpg:unit=clang", "tpg"]).results
    assert clangs.notes == ["aims at subphrases, but is scored on phrases"]
    assert clangs.precision < sequences.precision  # there are many more of them
