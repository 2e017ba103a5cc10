"""Time signatures, keys and transpositions, as MusicXML and MEI both state them."""

import math

from melseg.core.context import Key
from melseg.core.pitch import MODE_FIFTHS

_MODE_SYNONYMS = {"ionian": "major", "aeolian": "minor"}


def added_metre(counts: list[int], units: list[int]) -> tuple[int, int]:
    """The numerator and denominator of a sum of time signatures. Free time has numerator 0."""
    if not 0 < len(counts) == len(units) <= 16 or not all(units):
        return 0, 4
    common = math.lcm(*units)
    return sum(count * common // unit for count, unit in zip(counts, units, strict=True)), common


def key_in_mode(signature: int, mode: str | None) -> Key:
    """A key from time 0, which has a tonic if the mode is a known one."""
    mode = (mode or "").strip().lower()
    mode = _MODE_SYNONYMS.get(mode, mode)
    if mode not in MODE_FIFTHS:
        return Key(0.0, signature)
    return Key(0.0, signature, signature + MODE_FIFTHS[mode], mode)


def transposed_fifths(chromatic: float, diatonic: float | None) -> int:
    """How far a move by some semitones and letters goes on the line of fifths."""
    fifths = 7 * round(chromatic) - 12 * int(diatonic or 0)
    if diatonic is None or abs(fifths) > 12:
        fifths = (fifths + 5) % 12 - 5
    return fifths
