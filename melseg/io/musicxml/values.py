"""What single MusicXML elements mean. A value that the notes depend on raises ReadError if bad."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache

from melseg.core.context import Key
from melseg.core.errors import ReadError
from melseg.core.part import Mark
from melseg.core.pitch import LETTER_SEMITONES, midi_pitch, spell
from melseg.io.repeats import SignKind
from melseg.io.signatures import added_metre, key_in_mode, transposed_fifths
from melseg.io.xml_tree import Element, optional_number, whole_numbers

_NOTE_TYPES = ("maxima", "long", "breve", "whole", "half", "quarter", "eighth", "16th", "32nd")
_QUARTERS = {
    name: 32 / 2**halvings
    for halvings, name in enumerate((*_NOTE_TYPES, "64th", "128th", "256th", "512th", "1024th"))
}
_ARTICULATIONS = {
    "breath-mark": int(Mark.BREATH),
    "caesura": int(Mark.BREATH),
    "staccato": int(Mark.STACCATO),
    "staccatissimo": int(Mark.STACCATO),
    "spiccato": int(Mark.STACCATO),
    "accent": int(Mark.ACCENT),
    "strong-accent": int(Mark.ACCENT),
    "tenuto": int(Mark.TENUTO),
    "detached-legato": int(Mark.TENUTO | Mark.STACCATO),
}
_SLURS = {"start": int(Mark.SLUR_START), "stop": int(Mark.SLUR_STOP)}
_SOUND_SIGNS: dict[str, SignKind] = {
    "segno": "segno",
    "coda": "coda",
    "tocoda": "to_coda",
    "fine": "fine",
    "dacapo": "da_capo",
    "dalsegno": "dal_segno",
}
_JUMP_WORDS: dict[SignKind, str] = {
    "dal_segno": r"(d\.\s*s|dal segno|d\.\s*c\.? al segno|da capo (al|dal) segno)\b",
    "da_capo": r"(d\.\s*c|da capo)\b",
    "to_coda": r"(to|al|alla) coda\b",
    "fine": r"fine\.?$",
}


def number(text: str | None, tag: str) -> float:
    """The number that an element must hold."""
    if (value := optional_number(text)) is None:
        raise ReadError(f"<{tag}> must be a number, not '{(text or '')[:20]}'")
    return value


@lru_cache(maxsize=1024)
def written_pitch(step: str | None, alter: str | None, octave: str | None) -> tuple[float, int]:
    """The MIDI number and spelling of a <pitch>. A microtone is spelt as the plainer neighbour."""
    letter = (step or "").strip().upper()
    if letter not in LETTER_SEMITONES:
        raise ReadError(f"<step> must be a letter from A to G, not '{letter[:20]}'")
    alteration = number(alter, "alter") if alter else 0.0
    semitones = int(math.copysign(math.ceil(abs(alteration) - 0.5), alteration))
    return midi_pitch(letter, alteration, int(number(octave, "octave"))), spell(letter, semitones)


def printed_length(note: Element) -> float | None:
    """The quarter notes that a note's type, dots and tuplet stand for."""
    length, dots, ratio = None, 0, 1.0
    for child in note:
        tag = child.tag
        if tag == "type":
            length = _QUARTERS.get((child.text or "").strip())
        elif tag == "dot":
            dots += 1
        elif tag == "time-modification":
            counts = {count.tag: optional_number(count.text) for count in child}
            ratio = abs((counts.get("normal-notes") or 1) / (counts.get("actual-notes") or 1))
    return length and length * (2 - 0.5**dots) * ratio


def notation_marks(notations: Element, ties: list[str | None]) -> int:
    """The `Mark` flags in a <notations>. The types of its ties are added to `ties`."""
    marks = 0
    for child in notations:
        tag = child.tag
        if tag == "slur":
            marks |= _SLURS.get(child.get("type", ""), 0)
        elif tag == "tied":
            ties.append(child.get("type"))
        elif tag == "articulations":
            for sign in child:
                marks |= _ARTICULATIONS.get(sign.tag, 0)
        elif tag == "fermata":
            marks |= Mark.FERMATA.value
    return marks


def syllable(lyric: Element) -> str:
    """The text of a <lyric>, with a hyphen if its word goes on."""
    texts, goes_on = [], False
    for child in lyric:
        tag = child.tag
        if tag == "text":
            texts.append(child.text or "")
        elif tag == "elision":
            texts.append(" ")
        elif tag == "syllabic":
            goes_on = child.text in ("begin", "middle")
    text = "".join(texts).strip()
    return f"{text}-" if text and goes_on and not text.endswith("-") else text


def time_signature(time: Element) -> tuple[int, int]:
    """The numerator and denominator of a <time>; added metres are summed; free time is 0."""
    counts = [sum(whole_numbers(beats.text)) for beats in time.iterchildren("beats")]
    units = [sum(whole_numbers(unit.text)) for unit in time.iterchildren("beat-type")]
    return added_metre(counts, units)


def key_signature(key: Element, moved_fifths: int) -> Key:
    """A <key> as it sounds, from time 0."""
    texts = {child.tag: child.text for child in key}
    fifths = optional_number(texts.get("fifths"))
    if fifths is None:
        return Key(0.0)
    return key_in_mode(int(fifths) + moved_fifths, texts.get("mode"))


def transposition(transpose: Element) -> tuple[float, int]:
    """How far a <transpose> moves a note, in semitones and on the line of fifths."""
    chromatic = number(transpose.findtext("chromatic") or "0", "chromatic")
    diatonic = optional_number(transpose.findtext("diatonic"))
    octaves = number(transpose.findtext("octave-change") or "0", "octave-change")
    return chromatic + 12 * octaves, transposed_fifths(chromatic, diatonic)


def metronome_bpm(metronome: Element) -> float | None:
    """The quarter notes a minute of a mark such as "dotted quarter = c. 60"."""
    unit = _QUARTERS.get(metronome.findtext("beat-unit") or "")
    rate = re.search(r"\d{1,4}(\.\d+)?", metronome.findtext("per-minute") or "")
    if unit is None or rate is None:
        return None
    return float(rate[0]) * unit * (2 - 0.5 ** len(metronome.findall("beat-unit-dot")))


def sound_velocity(percent: str | None) -> int | None:
    """The velocity of a `dynamics` attribute, which is a percentage of 90."""
    value = optional_number(percent)
    return None if value is None else min(max(round(value * 0.9), 1), 127)


def jump_signs(direction: Element) -> list[SignKind]:
    """The signs in a <direction> or <sound>: what it plays, or failing that what it prints."""
    played = [
        kind
        for sound in direction.iter("sound")
        for attribute, kind in _SOUND_SIGNS.items()
        if sound.get(attribute, "no") != "no"
    ]
    return played or list(_printed_jumps(direction))[:1]


def _printed_jumps(direction: Element) -> Iterator[SignKind]:
    words = "".join(words.text or "" for words in direction.iter("words")).strip().lower()
    yield from (kind for kind, pattern in _JUMP_WORDS.items() if re.match(pattern, words))
    yield from (_SOUND_SIGNS[symbol.tag] for symbol in direction.iter("segno", "coda"))


def opens_phrase(grouping: Element) -> bool:
    """Whether a <grouping> starts a group that it calls a phrase."""
    labels = [grouping.get("member-of")]
    for feature in grouping.iterchildren("feature"):
        labels += [feature.text, feature.get("type")]
    is_phrase = any(re.match(r"\s*phrase", label or "", re.IGNORECASE) for label in labels)
    return is_phrase and grouping.get("type") == "start"


def barline_sign(sign: Element) -> tuple[SignKind, tuple[int, ...]] | None:
    """The repeat sign that a child of <barline> stands for, with its numbers."""
    if sign.tag == "repeat":
        kind: SignKind = "repeat_start" if sign.get("direction") == "forward" else "repeat_end"
        return kind, whole_numbers(sign.get("times"))
    if sign.tag == "ending":
        kind = "ending_start" if sign.get("type") == "start" else "ending_stop"
        return kind, whole_numbers(sign.get("number"))
    return (_SOUND_SIGNS[sign.tag], ()) if sign.tag in ("segno", "coda") else None
