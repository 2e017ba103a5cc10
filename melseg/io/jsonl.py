"""JSON lines, one melody a line: MTCFeatures, or the output of `melseg notes -f jsonl`."""

import json
import math
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from melseg.core.context import Key, Metre, Tempo
from melseg.core.errors import InvalidMelodyError, ReadError
from melseg.core.melody import Melody
from melseg.core.part import Mark, Part
from melseg.io.mtcfeatures import from_features
from melseg.io.score import NotMusicError, ReadOptions, Score
from melseg.io.text import decode

NOTE_LIST_FORMAT = 1
#: The optional lists of whole numbers, one a note, and the range of each.
NOTE_LIST_ARRAYS = {"spelling": (-99, 99), "velocity": (0, 127), "marks": (0, sum(Mark))}


def read_scores(data: bytes, options: ReadOptions) -> Iterator[Score | ReadError]:
    """One score for each line. A file in which no line has notes is not music."""
    text = decode(data)
    if '"midipitch"' not in text and not ('"pitch"' in text and '"onset"' in text):
        raise NotMusicError("this JSON holds no notes")
    for number, line in enumerate(_lines(text), 1):
        if not line.strip():
            continue
        try:
            yield _score(json.loads(line), number)
        except json.JSONDecodeError as error:
            cause = f"not one whole JSON object ({error.msg}: column {error.colno})"
            yield ReadError(cause, f"line {number}")
        except KeyError as error:
            yield ReadError(f"{error} is missing", f"line {number}")
        except InvalidMelodyError as error:
            yield ReadError(str(error), f"line {number}")
        except (ValueError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
            yield ReadError(f"a value has the wrong form ({error})", f"line {number}")


def _lines(text: str) -> list[str]:
    """One melody a line, also from plain JSON: a list of melodies, or one laid out for reading."""
    opening = text.lstrip().partition("\n")[0].strip()
    if opening != "{" and not opening.startswith("["):
        return text.split("\n")
    try:
        content = json.loads(text)
    except json.JSONDecodeError as error:
        raise ReadError(f"not valid JSON ({error.msg})", f"line {error.lineno}") from None
    return [json.dumps(record) for record in (content if isinstance(content, list) else [content])]


def _score(record: Any, number: int) -> Score:
    if not isinstance(record, dict):
        raise InvalidMelodyError("expected one JSON object, for one melody")
    melody, starts = from_features(record) if "features" in record else _from_notes(record)
    if not all(note in range(len(melody)) for note in starts or ()):
        raise InvalidMelodyError(f"an annotation must list notes from 0 to {len(melody) - 1}")
    part = Part(
        onset=melody.onset,
        duration=melody.duration,
        pitch=melody.pitch,
        spelling=melody.spelling,
        velocity=melody.velocity,
        marks=melody.marks,
        lyrics=melody.lyrics,
        name=melody.part,
        origin=np.arange(len(melody)),
        phrase_onsets=None if starts is None else melody.onset[[0, *map(int, starts)]].tolist(),
    )
    name = record.get("id")
    return Score(
        parts=(part,),
        end=melody.end,
        tempo=melody.tempo,
        metre=melody.metre,
        key=melody.key,
        id=str(number if name in (None, "") else name),
        title=str(record.get("title") or ""),
    )


def _from_notes(record: dict[str, Any]) -> tuple[Melody, list[int] | None]:
    if (version := record.get("format", NOTE_LIST_FORMAT)) != NOTE_LIST_FORMAT:
        raise InvalidMelodyError(f"is in format {version!r}; this melseg reads {NOTE_LIST_FORMAT}")
    arrays: dict[str, Any] = {name: record.get(name) for name in NOTE_LIST_ARRAYS}
    for name, (low, high) in NOTE_LIST_ARRAYS.items():
        if not all(value in range(low, high + 1) for value in arrays[name] or ()):
            raise InvalidMelodyError(f"{name} must hold whole numbers from {low} to {high}")
    words = record.get("lyrics")
    melody = Melody(
        record["onset"],
        record["duration"],
        record["pitch"],
        end=None if record.get("end") is None else _finite(record["end"]),
        lyrics=None if words is None else [str(word or "") for word in words],
        tempo=_changes(record, "tempo", Tempo),
        metre=_changes(record, "metre", Metre),
        key=_changes(record, "key", Key),
        part=str(record.get("part") or ""),
        **arrays,
    )
    return melody, next(iter(record.get("annotations") or ()), None)


def _changes(record: dict[str, Any], name: str, kind: Callable[..., Any]) -> list[Any]:
    """The changes of tempo, metre or key. Each is an object with the fields of `kind`."""
    changes = [
        kind(
            **{
                field: _CHANGE_FIELDS[field](value) if field in _CHANGE_FIELDS else _finite(value)
                for field, value in change.items()
                if value is not None
            }
        )
        for change in record.get(name) or ()
    ]
    if any(earlier.onset > later.onset for earlier, later in pairwise(changes)):
        raise InvalidMelodyError(f"the changes of {name} must be in time order")
    return changes


def _finite(value: Any) -> float:
    if not math.isfinite(value):
        raise ValueError(f"{value} is not finite")
    return float(value)


_CHANGE_FIELDS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("numerator", "denominator", "bar", "signature", "tonic"), int),
    "mode": str,
}
