"""Echoes, the pulse, and what signs and words say."""

import numpy as np
import pytest

from melseg import Batch, Mark, Metre, attributes
from melseg.attributes.echoes import echoes
from melseg.attributes.pulse import bars_elapsed, period
from melseg.attributes.signs import after_pause, notes_slurred
from melseg.attributes.words import words
from tests.tunes import line, random_tune


def test_a_transposed_repeat_is_an_echo():
    motif, rhythm = np.array([60, 67, 65, 62, 71, 64]), [1, 0.25, 0.5, 2, 0.75, 3]
    found = echoes(line([*motif, 50, 51, 50, *motif + 3], [*rhythm, 6, 6, 6, *rhythm]))
    assert (found.lag[9, 0], found.lag[0, 1]) == (-9, 9)
    # Six equal lengths and five equal intervals, each worth 0.8 of the one before.
    assert found.likeness[9, 0] == pytest.approx(0.45 * (1 - 0.8**6) + 0.35 * (1 - 0.8**5))


@pytest.mark.parametrize("count", [1, 4, 60, 1100])
def test_echoes_equal_their_definition_also_where_the_work_is_divided(count):
    melody = random_tune(count, seed=count)
    found = echoes(Batch([random_tune(30), melody, random_tune(2)]))
    length, pitch = np.log(attributes.ioi_after(melody)), melody.pitch
    step = np.diff(pitch, append=pitch[-1])

    def likeness(one, other, way):
        pairs = ((n, one + way * n, other + way * n) for n in range(32))
        return sum(
            0.2 * 0.8**n * weight * max(0, 1 - slope * abs(values[a] - values[b]))
            for n, a, b in pairs
            if min(a, b) >= 0 and max(a, b) < count
            for values, weight, slope in ((length, 0.45, 2.5), (step, 0.35, 0.4), (pitch, 0.2, 1))
        )

    for note in {0, count // 2, count - 1, min(991, count - 1), min(992, count - 1)}:
        earlier = range(max(note - 96, 0), note - 2)
        later = range(note + 3, min(note + 97, count))
        ends = range(note + 3, min(note + 97, count + 1))
        expected = [
            *([likeness(note, other, 1) for other in side] for side in (earlier, later)),
            *([likeness(note - 1, other - 1, -1) for other in side] for side in (earlier, ends)),
        ]
        best = [max(values, default=0) for values in expected]
        assert found.likeness[30 + note] == pytest.approx(best, abs=1e-4)


def test_bars_are_counted_from_the_first_note_through_a_change_of_metre():
    metre = [Metre.of(3, 4, pickup=1), Metre(4, 4, 2, 2, 4, 2)]
    counted = bars_elapsed(line([60] * 4, [1, 3, 2, 2], metre=metre))
    np.testing.assert_allclose(counted, [0, 1 / 3, 4 / 3, 7 / 3])


def test_the_period_of_free_playing_is_whole_bars():
    lengths = np.tile([1.5, 0.5, 0.5, 0.5], 12) * 1.137 + np.random.default_rng(0).normal(
        0, 0.01, 48
    )
    bars = period(line([60] * 48, lengths))[0] / (3 * 1.137)
    assert min(abs(bars - 1), abs(bars - 2)) < 0.01


def test_signs():
    start, stop = Mark.SLUR_START, Mark.SLUR_STOP
    marks = [start, 0, stop | start, stop | Mark.FERMATA, 0, start, Mark.BREATH, 0]
    melody = line([60] * 8, marks=marks)
    assert notes_slurred(melody).tolist() == [0, 2, 3, 2, 0, 0, 0, 0]
    assert np.flatnonzero(after_pause(melody)).tolist() == [4, 7]


def test_words():
    found = words(line([60] * 6, lyrics=["A-", "men,", "", "so", "be!”", "it"]))
    assert np.flatnonzero(found.inside_word).tolist() == [1, 2]
    assert np.flatnonzero(found.after_comma).tolist() == [3]
    assert np.flatnonzero(found.after_stop).tolist() == [5]
