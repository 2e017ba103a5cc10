"""One melody of MTCFeatures, the Meertens Institute's JSON lines with a list for each feature."""

import math
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from typing import Any

import numpy as np

from melseg.core.context import Key, Metre
from melseg.core.errors import InvalidMelodyError
from melseg.core.melody import Melody
from melseg.core.pitch import MODE_FIFTHS, parse_pitch
from melseg.core.types import TIME_EPSILON


def from_features(record: dict[str, Any]) -> tuple[Melody, list[int] | None]:
    """The melody, and the notes that open its phrases if the record marks any."""
    features = record["features"]
    count = len(features["midipitch"])
    for name, values in features.items():
        if name in _FEATURES_READ and len(values) != count:
            raise InvalidMelodyError(f"{name} has {len(values)} values for {count} notes")
    durations = [_exact(value) for value in features.get("duration_frac") or features["duration"]]
    *onsets, end = map(float, accumulate(_steps(features, durations), initial=0))
    words = features.get("lyrics")
    melody = Melody(
        onsets,
        durations,  # type: ignore[arg-type]
        features["midipitch"],
        end=end,
        spelling=[_spelling(name) for name in features["pitch"]] if "pitch" in features else None,
        lyrics=[(word or "").lstrip("-") for word in words] if words and any(words) else None,
        metre=() if record.get("freemeter") else _metre(features, onsets, durations),
        key=_keys(features, onsets),
    )
    return melody, _phrase_starts(features)


_FEATURES_READ = frozenset(
    {"duration", "duration_frac", "restduration_frac", "IOI", "onsettick", "pitch", "lyrics"}
    | {"timesignature", "beat", "beatfraction", "tonic", "mode", "phrase_ix", "phrase_end"}
)


@lru_cache(maxsize=1024)
def _exact(value: str | float) -> Fraction:
    """The fraction meant by "3/2", or by a rounded 0.333333."""
    return Fraction(value).limit_denominator(10_000)


def _steps(features: dict[str, Any], durations: list[Fraction]) -> list[Fraction]:
    """The time from each note to the next, or to the end. Ticks come last: they can be rounded."""
    if rests := features.get("restduration_frac"):
        pairs = zip(durations, rests, strict=True)
        return [length + _exact(rest) if rest else length for length, rest in pairs]
    if steps := features.get("IOI"):
        return [*map(_exact, steps[:-1]), _exact(steps[-1]) if steps[-1] else durations[-1]]
    ticks = np.diff(features["onsettick"]).tolist()
    # The file does not say how long a tick is; a note with no rest after it does.
    tick = max((length / step for length, step in zip(durations, ticks, strict=False)), default=0)
    return [step * tick for step in ticks] + durations[-1:]


@lru_cache(maxsize=256)
def _spelling(name: str) -> int:
    parsed = parse_pitch(name)
    if parsed is None:
        raise InvalidMelodyError(f"'{name}' is not a pitch name")
    return parsed[1]


def _metre(features: dict[str, Any], onsets: list[float], durations: list[Fraction]) -> list[Metre]:
    """A new run of bars wherever the signature changes or a note's beat is out of phase."""
    runs: list[Metre] = []
    shown = None
    signatures, beats = features.get("timesignature", ()), features.get("beat", ())
    for note, (signature, beat) in enumerate(zip(signatures, beats, strict=False)):
        if not signature or not beat:
            continue
        if signature != shown:
            numerator, denominator = map(int, signature.split("/"))
            length = 4 * numerator / denominator
            is_compound = numerator > 3 and numerator % 3 == 0
            beat_length = (12 if is_compound else 4) / denominator
            if in_beats := features.get("beatfraction"):
                beat_length = float(durations[note] / _exact(in_beats[note]))
        downbeat = onsets[note] - (float(_exact(beat)) - 1) * beat_length
        if runs:
            bars = (downbeat - runs[-1].downbeat) / runs[-1].bar_length
            if signature == shown and abs(bars - round(bars)) < TIME_EPSILON:
                continue
            bar = runs[-1].bar + math.ceil(bars - TIME_EPSILON)
            start = downbeat if downbeat > onsets[note - 1] + TIME_EPSILON else onsets[note]
        else:
            bar, start = int(beat == 1), 0.0
        runs.append(Metre(start, downbeat, length, numerator, denominator, bar))
        shown = signature
    return runs


def _keys(features: dict[str, Any], onsets: list[float]) -> list[Key]:
    keys = []
    current = None
    tonics, modes = features.get("tonic", ()), features.get("mode", ())
    for onset, name, written in zip(onsets, tonics, modes, strict=False):
        if name and (name, written) != current:
            current = name, written
            tonic = _spelling(f"{name}4")
            mode = {"ionian": "major", "aeolian": "minor"}.get(written, written)
            is_known = mode in MODE_FIFTHS
            signature = tonic - MODE_FIFTHS[mode] if is_known else None
            keys.append(Key(onset, signature, tonic, mode if is_known else None))
    return keys


def _phrase_starts(features: dict[str, Any]) -> list[int] | None:
    if phrases := features.get("phrase_ix"):
        return [note for note in range(1, len(phrases)) if phrases[note] != phrases[note - 1]]
    if ends := features.get("phrase_end"):
        return [note + 1 for note, is_last in enumerate(ends[:-1]) if is_last]
    return None
