"""A melody as a new Humdrum file, with its phrases in braces."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial

from melseg.core.context import Key
from melseg.core.melody import Melody
from melseg.core.part import Mark
from melseg.export.scores.notation import Measure, Sign, head_marks, signs
from melseg.export.scores.rhythm import Value
from melseg.export.scores.spelling import (
    Written,
    is_low,
    letter_of,
    refuse_microtones,
    sharps_or_flats,
    signature_of,
    written_pitches,
)
from melseg.export.scores.words import one_line

_MARKS = {
    Mark.STACCATO: "'",
    Mark.ACCENT: "^",
    Mark.TENUTO: "~",
    Mark.FERMATA: ";",
    Mark.BREATH: ",",
    Mark.SLUR_STOP: ")",
}
_accidental = partial(sharps_or_flats, flat="-")
_TIES = (("[", ""), ("_", "]"))
_LOOKS_LIKE_SYNTAX = re.compile(r"^(?=[!*=.|%])")


def melody_to_kern(melody: Melody, boundaries: Sequence[int]) -> bytes:
    """One **kern spine, and a **text spine if there are lyrics."""
    refuse_microtones(melody, "kern")
    rows = _rows(melody, boundaries)
    is_sung = melody.lyrics is not None and any(melody.lyrics)
    lines = [f"!!!!SEGMENT: {one_line(melody.id)}"] if melody.id else []
    if melody.title:
        lines.append(f"!!!OTL: {one_line(melody.title).replace('&', '&amp;')}")
    lines += ["\t".join(row) if is_sung else row[0] for row in rows]
    return "".join(f"{line}\n" for line in lines).encode()


def _rows(melody: Melody, boundaries: Sequence[int]) -> Iterator[tuple[str, str]]:
    pitches = written_pitches(melody, melody.key)
    yield "**kern", "**text"
    if melody.part:
        yield f'*I"{one_line(melody.part)}', "*"
    yield "*clefF4" if is_low(melody) else "*clefG2", "*"
    before = None
    for sign in signs(melody, boundaries):
        if sign.opens_bar:
            if before is not None or sign.bar.start == sign.bar.downbeat:
                line = f"={max(sign.bar.number, 0)}{'' if before else '-'}"
                yield line, line
            yield from ((change, "*") for change in _changes(sign.bar, before))
            before = sign.bar
        if sign.bpm:
            yield f"*MM{sign.bpm:.10g}", "*"
        yield _token(melody, sign, pitches), _syllable(melody, sign)
    yield "==", "=="
    yield "*-", "*-"


def _changes(bar: Measure, before: Measure | None) -> Iterator[str]:
    if bar.key is not None:
        yield from _key(bar.key)
    if before is None or before.signature != bar.signature:
        yield f"*M{bar.numerator}/{bar.denominator}" if bar.numerator else "*MX"


def _key(key: Key) -> Iterator[str]:
    sharps = signature_of(key)
    altered = map(letter_of, range(6, 6 + sharps) if sharps > 0 else range(-2, sharps - 2, -1))
    yield f"*k[{''.join(letter.lower() + _accidental(step) for letter, step in altered)}]"
    if key.tonic is not None and key.mode:
        letter, alteration = letter_of(key.tonic)
        is_major = key.mode in ("major", "lydian", "mixolydian")
        mode = "" if key.mode in ("major", "minor") else key.mode[:3]
        yield f"*{letter if is_major else letter.lower()}{_accidental(alteration)}:{mode}"


def _token(melody: Melody, sign: Sign, pitches: list[Written]) -> str:
    head = sign.head
    if head.note is None:
        return f"{_duration(head.value)}r"
    letter, alteration, octave = pitches[head.note]
    name = letter.lower() * (octave - 3) if octave > 3 else letter * (4 - octave)
    marks = head_marks(melody, head.note, head)
    tie = _TIES[bool(head.tie)][head.is_last]
    before = "{" * sign.opens_phrase + "(" * bool(marks & Mark.SLUR_START) + "[" * (tie == "[")
    after = tie.strip("[") + "".join(text for mark, text in _MARKS.items() if marks & mark)
    note = f"{_duration(head.value)}{name}{_accidental(round(alteration))}"
    return before + note + after + "}" * sign.closes_phrase


@cache
def _duration(value: Value) -> str:
    in_whole = 4 / value._replace(dots=0).length
    return ("0" if 2 * in_whole == 1 else str(in_whole).replace("/", "%")) + "." * value.dots


def _syllable(melody: Melody, sign: Sign) -> str:
    if not melody.lyrics or sign.head.note is None or sign.head.tie:
        return "."
    text = one_line(melody.lyrics[sign.head.note]).strip()
    return _LOOKS_LIKE_SYNTAX.sub("-", text) or "."
