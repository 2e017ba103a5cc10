"""A melody as a new ABC tune, one line a phrase."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import pairwise

from melseg.core.context import Key
from melseg.core.melody import Melody
from melseg.core.part import Mark
from melseg.core.pitch import MODE_FIFTHS
from melseg.export.scores.notation import Head, Measure, Sign, head_marks, signs
from melseg.export.scores.rhythm import Value
from melseg.export.scores.spelling import (
    Accidentals,
    letter_of,
    sharps_or_flats,
    signature_of,
    written_pitches,
)
from melseg.export.scores.words import one_line

LINE_PHRASES = "%%melseg line-phrases"
_DECORATIONS = {
    Mark.SLUR_START: "(",
    Mark.FERMATA: "!fermata!",
    Mark.BREATH: "!breath!",
    Mark.ACCENT: "!accent!",
    Mark.TENUTO: "!tenuto!",
    Mark.STACCATO: ".",
}
_ACCIDENTALS = {-2.0: "__", -1.0: "_", 0.0: "=", 1.0: "^", 2.0: "^^"}
_MODES = {"major": "", "minor": "m"}


def melody_to_abc(melody: Melody, boundaries: Sequence[int], number: int = 1) -> bytes:
    """The tune `X:number`, with an empty line after it."""
    written = signs(melody, boundaries)
    first = written[0]
    lines = [f"X:{number}", f"T:{_text(melody.title)}", _metre(first.bar), "L:1/8"]
    lines += [_tempo(first.bpm)] if first.bpm else []
    lines += [LINE_PHRASES, _key(first.bar.key)]
    writer = _Writer(melody, written)
    starts = [place for place, sign in enumerate(written) if sign.opens_phrase]
    for start, stop in pairwise([0, *starts[1:], len(written)]):
        lines.append("".join(writer.line(start, stop)).strip())
        if melody.lyrics and any(melody.lyrics):
            lines.append(f"w:{' '.join(_syllables(melody.lyrics, written[start:stop]))}")
    return ("\n".join(lines) + "\n\n").encode()


class _Writer:
    def __init__(self, melody: Melody, written: list[Sign]) -> None:
        self._melody = melody
        self._signs = written
        self._pitches = written_pitches(melody, melody.key)
        self._accidentals = Accidentals()

    def line(self, start: int, stop: int) -> Iterator[str]:
        for place in range(start, stop):
            sign = self._signs[place]
            head = sign.head
            if sign.opens_bar:
                self._accidentals.open_bar(sign.bar.key)
            # Fields get lines of their own, since not every program reads them in brackets.
            if place and (fields := list(_changes(sign, self._signs[place - 1].bar))):
                yield "\\\n" * (place > start) + "\n".join(fields) + "\n"
            elif head.opens_tuplet or head.is_on_beat:
                yield " "
            if head.opens_tuplet:
                yield self._tuplet(place)
            yield self._note(head)
            if place + 1 == len(self._signs):
                yield " |]"
            elif self._signs[place + 1].opens_bar:
                yield " |"

    def _tuplet(self, start: int) -> str:
        places = range(start, len(self._signs))
        count = 1 + next(at for at in places if self._signs[at].head.closes_tuplet) - start
        value = self._signs[start].head.value
        return "(3" if value.tuplet == count == 3 else f"({value.tuplet}:{value.normal}:{count}"

    def _note(self, head: Head) -> str:
        length = _factor(head.value)
        if head.note is None:
            return f"z{length}"
        letter, alteration, octave = pitch = self._pitches[head.note]
        name = letter.lower() + "'" * (octave - 5) if octave > 4 else letter + "," * (4 - octave)
        accidental = _accidental(alteration) if self._accidentals.is_needed(pitch) else ""
        marks = head_marks(self._melody, head.note, head)
        before = "".join(text for mark, text in _DECORATIONS.items() if marks & mark)
        after = "-" * (not head.is_last) + ")" * bool(marks & Mark.SLUR_STOP)
        return before + accidental + name + length + after


def _changes(sign: Sign, before: Measure) -> Iterator[str]:
    if sign.bar.signature != before.signature:
        yield _metre(sign.bar)
    if sign.opens_bar and sign.bar.key is not None:
        yield _key(sign.bar.key)
    if sign.bpm:
        yield _tempo(sign.bpm)


def _metre(bar: Measure) -> str:
    return f"M:{bar.numerator}/{bar.denominator}" if bar.numerator else "M:none"


def _tempo(bpm: float) -> str:
    return f"Q:1/4={max(round(bpm), 1)}"


def _key(key: Key | None) -> str:
    if key is None:
        return "K:none"
    mode = key.mode if key.mode in MODE_FIFTHS else "major"
    letter, alteration = letter_of(signature_of(key) + MODE_FIFTHS[mode])
    return f"K:{letter}{sharps_or_flats(alteration)}{_MODES.get(mode, mode[:3])}"


@cache
def _factor(value: Value) -> str:
    factor = 2 * value.printed
    return "" if factor == 1 else str(factor).removeprefix("1" * (factor.numerator == 1))


def _accidental(alteration: float) -> str:
    size = Fraction(abs(alteration)).limit_denominator(10_000)
    return _ACCIDENTALS.get(alteration) or f"{'^' if alteration > 0 else '_'}{size}"


def _text(text: str) -> str:
    return re.sub(r"[\\%]", r"\\\g<0>", one_line(text))


def _syllables(lyrics: Sequence[str], line: Sequence[Sign]) -> Iterator[str]:
    for head in (sign.head for sign in line):
        if head.note is not None:
            text = "" if head.tie else lyrics[head.note]
            word = "~".join(re.sub(r"[*_|\\]", " ", one_line(text).removesuffix("-")).split())
            yield _text(word).replace("-", r"\-") + "-" * text.endswith("-") if word else "*"
