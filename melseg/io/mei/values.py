"""What single MEI elements mean. A value that the notes depend on raises ReadError if bad."""

import math
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import TypeVar

from melseg.core.context import Key
from melseg.core.errors import ReadError
from melseg.core.part import Mark
from melseg.core.pitch import LETTER_FIFTHS, midi_pitch, spell
from melseg.io.signatures import added_metre, key_in_mode
from melseg.io.xml_tree import Element, optional_number, whole_numbers

_Value = TypeVar("_Value")
TIMED = ("note", "chord", "rest", "space")
_QUARTERS = {"long": 16.0, "breve": 8.0} | {str(2**power): 4 / 2**power for power in range(12)}
_DOTTED = {str(dots): 2 - 0.5**dots for dots in range(9)}
_LETTERS = {name: letter for letter in LETTER_FIFTHS for name in (letter, letter.lower())}
_OCTAVES = {str(octave): octave for octave in range(10)}
_SEMITONES = {
    **{"n": 0, "s": 1, "ns": 1, "ss": 2, "x": 2, "xs": 3, "sx": 3, "ts": 3},
    **{"f": -1, "nf": -1, "ff": -2, "tf": -3},
    **{"1qs": 0.5, "nu": 0.5, "sd": 0.5, "3qs": 1.5, "su": 1.5, "xd": 1.5, "xu": 2.5},
    **{"1qf": -0.5, "nd": -0.5, "fu": -0.5, "3qf": -1.5, "fd": -1.5, "ffu": -1.5, "ffd": -2.5},
}
_ARTICULATIONS = {
    **dict.fromkeys(("stacc", "stacciss", "spicc"), int(Mark.STACCATO)),
    **dict.fromkeys(("acc", "marc"), int(Mark.ACCENT)),
    "ten": int(Mark.TENUTO),
}
#: Each of these elements says what a definition's attributes with this prefix say.
SIGNATURES = {"meterSig": "meter.", "keySig": "key.", "clef": "clef.", "instrDef": ""}
_METRE_SYMBOLS = {"common": "4", "cut": "2"}


def _look_up(table: Mapping[str, _Value], name: str, text: str) -> _Value:
    if (value := table.get(text.strip())) is None:
        raise ReadError(f'{name}="{text[:20]}" cannot be read')
    return value


def ids(element: Element, *names: str) -> list[str]:
    """The ids that some attributes point to."""
    return [id.lstrip("#") for name in names for id in element.get(name, "").split()]


def attributes(element: Element) -> dict[str, str]:
    """An element's attributes, which are quicker to look up in a dict."""
    return dict(element.items())  # type: ignore[arg-type]  # never bytes


def text(element: Element) -> str:
    """All the words in an element."""
    return re.sub(r"[ \t\n]+", " ", "".join(map(str, element.itertext()))).strip()


@lru_cache(maxsize=1024)
def length(dur: str, dots: str) -> float:
    """The quarter notes in a written value."""
    return _look_up(_QUARTERS, "dur", dur) * _look_up(_DOTTED, "dots", dots)


def tuplet_share(tuplet: Element) -> float:
    """What a tuplet multiplies lengths by, or NaN. Only a triplet can do without `numbase`."""
    count = optional_number(tuplet.get("num"))
    base = optional_number(tuplet.get("numbase", "2" if count == 3 else None))
    return base / count if count and base and min(count, base) >= 1 else math.nan


@lru_cache(maxsize=1024)
def pitch(name: str, accidental: str | None, octave: str) -> tuple[float, int]:
    """The MIDI number and spelling of a note."""
    letter = _look_up(_LETTERS, "pname", name)
    semitones = _look_up(_SEMITONES, "accid", accidental or "n")
    number = midi_pitch(letter, semitones, _look_up(_OCTAVES, "oct", octave))
    return number, spell(letter, int(semitones))


def marks(element: Element) -> int:
    """The `Mark` flags in the attributes of an event or of one of its children."""
    flags = Mark.FERMATA.value if element.get("fermata") else 0
    if names := element.get("artic"):
        for name in names.replace("-", " ").split():
            flags |= _ARTICULATIONS.get(name, 0)
    return flags


def syllable(verse: Element) -> str:
    """The text of a <verse> or <syl>, with a hyphen if its word goes on."""
    syllables = list(verse.iter("syl"))
    words = " ".join(filter(None, map(text, syllables)))
    if words and (syllables[-1].get("wordpos") in ("i", "m") or syllables[-1].get("con") == "d"):
        return words.removesuffix("-") + "-"
    return words


def settings(definition: Element) -> dict[str, str]:
    """What a definition or signature states, under the attribute names of MEI 3."""
    prefix = SIGNATURES.get(definition.tag, "")
    stated = {prefix + name: value for name, value in attributes(definition).items()}
    if "keysig" in stated:
        stated["key.sig"] = stated["keysig"]
    if signs := definition.findall("keyAccid"):
        pairs = (f"{sign.get('pname')}{sign.get('accid')}" for sign in signs)
        stated |= {"key.sig": stated.get("key.sig", "mixed"), "key.signs": " ".join(pairs)}
    if definition.tag == "meterSigGrp":
        metres = [metre(settings(signature)) for signature in definition.iterchildren("meterSig")]
        metres = metres if definition.get("func") == "mixed" else metres[:1]
        count, unit = added_metre([count for count, _ in metres], [unit for _, unit in metres])
        return {"meter.count": str(count), "meter.unit": str(unit)}
    for child in definition.iterchildren(*SIGNATURES, "meterSigGrp"):
        stated |= settings(child)
    return stated


def metre(stated: Mapping[str, str], unit: int = 4) -> tuple[int, int]:
    """The numerator and denominator of a time signature. `unit` is the denominator so far."""
    symbol = _METRE_SYMBOLS.get(stated.get("meter.sym", ""), "")
    terms = stated.get("meter.count", symbol).split("+")
    count = sum(math.prod(whole_numbers(term)[:2] or (0,)) for term in terms)
    return added_metre([count], [*whole_numbers(stated.get("meter.unit", symbol))] or [unit])


def key(stated: Mapping[str, str], moved_fifths: int) -> Key:
    """A key as it sounds, from time 0."""
    mode, signature = stated.get("key.mode"), _sharps(stated)
    if name := stated.get("key.pname"):
        tonic = pitch(name, stated.get("key.accid"), "4")[1] + moved_fifths
        in_c = key_in_mode(0, mode)
        if in_c.tonic is not None and signature is None:
            return key_in_mode(tonic - in_c.tonic, mode)
        return Key(0.0, None if signature is None else signature + moved_fifths, tonic, in_c.mode)
    return Key(0.0) if signature is None else key_in_mode(signature + moved_fifths, mode)


def key_accidentals(stated: Mapping[str, str]) -> dict[str, str]:
    """The accidental that a key signature gives to each letter."""
    if "key.signs" in stated:
        return {sign[0]: sign[1:] for sign in stated["key.signs"].split()}
    sharps = _sharps(stated) or 0
    signs = {name: (sharps + 5 - LETTER_FIFTHS[letter]) // 7 for name, letter in _LETTERS.items()}
    return {name: "s" * count + "f" * -count for name, count in signs.items()}


def _sharps(stated: Mapping[str, str]) -> int | None:
    found = re.fullmatch(r"(1[0-2]|\d)([sf]?)", stated.get("key.sig", "").strip())
    return None if found is None else int(found[1]) * (-1 if found[2] == "f" else 1)


def bpm(stated: Mapping[str, str], unit: int) -> float | None:
    """The quarter notes a minute. A metronome mark counts in the metre's `unit` by default."""
    rate = optional_number(stated.get("midi.bpm"))
    if not rate and (microseconds := optional_number(stated.get("midi.mspb"))):
        rate = 60e6 / microseconds
    if not rate and (beats := optional_number(stated.get("mm"))):
        beat = _QUARTERS.get(stated.get("mm.unit", ""), 4 / unit)
        rate = beats * beat * _DOTTED.get(stated.get("mm.dots", ""), 1)
    return rate if rate and rate > 0 else None
