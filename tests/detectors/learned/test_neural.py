import os
import subprocess
import sys
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import melseg
from melseg import Annotation, Mark
from melseg.core.fingerprint import fingerprints
from melseg.detectors.learned.neural.augmentation import (
    _FOR_PLAYED,
    _FOR_WRITTEN,
    augment,
    form,
    playing,
)
from melseg.detectors.learned.neural.augmentation.tune import Tune
from melseg.detectors.learned.neural.detector import SHIPPED
from melseg.detectors.learned.neural.examples import Example, excerpt, medley
from melseg.detectors.learned.neural.windows import LONGEST, windows
from tests.tunes import EXAMPLES, line, melodies, random_tune

SLEEVES = melseg.read(EXAMPLES / "greensleeves.krn")
ODE = melseg.read(EXAMPLES / "ode-to-joy.mid")


@pytest.fixture(scope="module")
def erk():
    return melseg.load_corpus("essen-erk")


def lengths(melody, detector):
    return [len(segment) for segment in melseg.segment(melody, detector).segments]


def test_it_is_the_default_and_scores_on_all_of_erk(erk):
    (result,) = melseg.benchmark(erk, [melseg.get_detector()]).results
    assert (result.detector, result.melodies) == ("neural", 1781)
    assert result.f1 >= 0.92


@pytest.mark.parametrize("name", ["ismir2020-mtc", "chorales", "makam:test", "gttm:test"])
def test_it_has_seen_no_test_melody(name, shared, monkeypatch):
    monkeypatch.setenv("MELSEG_DATA", str(shared("data").parent))
    tested = fingerprints(melseg.load_corpus(name).melodies)
    assert not np.isin(tested, melseg.get_detector("neural").seen).any()


def test_a_run_leaves_no_telemetry_id_behind(tmp_path):
    # A bare environment, so that the setting is not inherited from this process.
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    command = [sys.executable, "-m", "melseg", "segment", EXAMPLES / "ode-to-joy.mid"]
    result = subprocess.run(command, env=environment, capture_output=True, check=True)
    assert (list(tmp_path.iterdir()), result.stderr) == ([], b"")


def test_the_weights_are_small():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 10e6


def test_key_tempo_and_bar_phase_make_no_difference():
    moved = SLEEVES.replace(
        pitch=SLEEVES.pitch + 5, key=[], tempo=[], spelling=None, metre=[melseg.Metre.of(3, 4)]
    )
    np.testing.assert_allclose(
        melseg.segment(moved).profile, melseg.segment(SLEEVES).profile, atol=1e-5
    )


def test_phrases_respect_the_fermatas_of_chorales(shared):
    path = shared("data/bach-chorales.zip")
    with ZipFile(path) as archive:
        names = sorted(name for name in archive.namelist() if name.endswith(".krn"))[:40]
    equal = 0
    for result in melseg.segment_all(melseg.read_all([f"{path}/{name}" for name in names])):
        marked = (np.flatnonzero(result.melody.marks[:-1] & Mark.FERMATA) + 1).tolist()
        assert set(marked) <= set(result.boundaries)
        equal += marked == result.boundaries
    assert equal >= 36


def test_breath_marks_slurs_and_punctuation_count():
    plain = melseg.segment(ODE).profile
    marks = np.zeros(len(ODE), dtype=int)
    marks[[4, 13, 17]] = Mark.BREATH, Mark.SLUR_START, Mark.SLUR_STOP
    marked = melseg.segment(ODE.replace(marks=marks))
    assert 5 in marked.boundaries
    assert marked.profile[15] < plain[15]
    sung = ["la"] * len(ODE)
    without = melseg.segment(ODE.replace(lyrics=sung)).profile[8]
    sung[7] = "la,"
    assert melseg.segment(ODE.replace(lyrics=sung)).profile[8] > without


def test_finer_coarser_and_exact_phrases():
    usual = len(lengths(SLEEVES, "neural"))
    assert len(lengths(SLEEVES, "neural:granularity=2")) == 2 * usual
    assert len(lengths(SLEEVES, "neural:granularity=0.5")) == round(usual / 2)
    assert [len(lengths(SLEEVES, f"neural:n={n}")) for n in (1, 3, 30, 72)] == [1, 3, 30, 72]
    assert set(lengths(SLEEVES, "neural:min_length=4,max_length=6")) <= {4, 5, 6}
    with pytest.raises(melseg.MelsegError, match="not 100"):
        lengths(SLEEVES, "neural:n=100")


def test_a_long_line_is_cut_about_as_well_as_its_tunes(erk):
    chosen = [n for n, m in enumerate(erk.melodies) if [r.numerator for r in m.metre] == [3]][:80]
    tunes = erk.subset(chosen)
    step = np.concatenate([melseg.attributes.ioi_after(melody) for melody in tunes.melodies])
    notes = melseg.Batch(tunes.melodies)
    joined = line(notes.pitch, notes.duration, step - notes.duration)
    opens = notes.mask(own[0].boundaries for own in tunes.annotations) | (notes.index == 0)
    corpus = melseg.Corpus("joined", [joined], [[Annotation(np.flatnonzero(opens)[1:].tolist())]])
    apart = melseg.benchmark(tunes, ["neural"], protocol="pooled").results[0].f1
    assert melseg.benchmark(corpus, ["neural"]).results[0].f1 > apart - 0.1


@given(st.integers(1, 2000))
def test_windows_keep_each_note_once(count):
    melody = random_tune(count, seed=count)
    own = list(windows(melody))
    assert max(len(window.melody) for window in own) <= LONGEST
    kept = np.concatenate([window.melody.onset[window.kept] for window in own])
    np.testing.assert_array_equal(kept, melody.onset)


@given(melodies(), melodies(), st.integers(0, 10**6))
def test_augmented_melodies_are_valid(one, other, seed):
    random = np.random.default_rng(seed)
    one, other = (Example(m, (np.arange(len(m)) % 5 == 4) * 1.0, False) for m in (one, other))
    before = excerpt(medley(one, other, random), random, is_forced=True)
    after = augment(before, random)
    assert len(after.melody.replace()) == len(after.opens)


def marked_tune(seed):
    """Each phrase's first note, and no other, is sung to "Oh"."""
    melody = random_tune(60, seed=seed).replace(metre=[melseg.Metre.of(4, 4)])
    opens = (np.arange(60) % 7 == 0) * 1.0
    lyrics = np.where(opens, "Oh", "la").astype(object)
    step = melseg.attributes.ioi_after(melody)
    notes = melody.duration.copy(), melody.pitch.copy(), opens, np.zeros(60, int), lyrics
    return Tune(step.copy(), *notes, melody.metre, 0.0)


@pytest.mark.parametrize("change", [own for _, own in (*_FOR_WRITTEN[1:], *_FOR_PLAYED)])
@given(st.integers(0, 10**6))
def test_a_change_leaves_the_boundaries_on_their_notes(change, seed):
    change(tune := marked_tune(seed), np.random.default_rng(seed))
    np.testing.assert_array_equal(tune.opens, tune.lyrics == "Oh")
    if change is not form.repeat_or_drop_phrases:
        assert tune.opens.sum() == 9


@given(st.integers(0, 10**6))
def test_an_improvised_phrase_opens_where_a_written_one_did_and_after_a_breath(seed):
    playing.improvise(tune := marked_tune(seed), np.random.default_rng(seed))
    starts = np.flatnonzero(tune.opens)
    assert set(tune.lyrics[starts]) <= {"Oh"}
    assert (tune.step - tune.duration)[starts - 1].min(initial=9) > 0.1


def test_fine_tuning_learns_a_new_way_of_marking(erk, tmp_path):
    pytest.importorskip("torch", reason="training needs the train extra")
    # Every boundary one note late: nothing that the shipped weights would do.
    late = [
        [Annotation([note + 1 for note in own[0].boundaries if note + 1 < len(melody)])]
        for melody, own in zip(erk.melodies, erk.annotations, strict=True)
    ]
    corpus = replace(erk, annotations=late)
    held = corpus.subset(range(5, 800, 10))  # other tunes of the same books
    melseg.train("neural", corpus.subset(range(0, 800, 40))).save(path := tmp_path / "mine.npz")
    before, after = melseg.benchmark(held, ["neural", path]).results
    assert before.f1 < 0.2 < 0.6 < after.f1
    assert len(melseg.get_detector(path).seen) == len(melseg.get_detector("neural").seen) + 20


def test_the_command_trains_with_a_held_out_score(run, tmp_path):
    pytest.importorskip("torch", reason="training needs the train extra")
    model = tmp_path / "mine.npz"
    trained = run("train", "neural:start=scratch,epochs=2", "essen-irl", "-o", model)
    assert trained.status == 0
    assert "after training" in trained.out
    assert len(melseg.get_detector(model).seen) <= len(melseg.load_corpus("essen-irl"))
    assert run("segment", EXAMPLES, "-d", model).status == 0


def test_training_without_pytorch_says_what_to_install(run, tmp_path, monkeypatch):
    for name in list(sys.modules):
        if name.endswith(("neural.fitting", "neural.exchange")):
            monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "torch", None)
    result = run("train", "neural", EXAMPLES, "-o", tmp_path / "model.npz")
    assert result.status == 1
    assert "train extra" in result.err
