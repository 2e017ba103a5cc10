"""Essen tunes in every format: one tune, a corpus of files, and one long line."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import verovio

import melseg
from melseg.core.annotation import AnnotatedMelody
from melseg.export.notes import NOTE_FORMATS

CORPUS_TUNES = 400
LINE_NOTES = 10_000
SIZES = {"tune": "One tune", "corpus": f"{CORPUS_TUNES} files", "line": f"{LINE_NOTES:,} notes"}
EXTENSIONS = ("mid", "musicxml", "mxl", "krn", "abc", "esac", "mei", "csv", "jsonl")

essen = cache(lambda: melseg.load_corpus("essen"))


def long_line(tunes: Sequence[melseg.Melody], count: int) -> melseg.Melody:
    """`count` notes of the tunes, end to end, over again if there are too few."""
    notes = melseg.Batch(tunes)
    step, duration, pitch = (
        np.resize(values, count)
        for values in (melseg.attributes.ioi_after(notes), notes.duration, notes.pitch)
    )
    return melseg.Melody(step.cumsum() - step, duration, pitch, metre=[melseg.Metre.of(4, 4)])


@cache
def phrased(size: str) -> list[melseg.Segmentation]:
    """Tunes with no triplets, which every format can hold."""
    tunes = [m for m in essen().melodies if not (np.r_[m.onset, m.duration] * 4 % 1).any()]
    chosen = {
        "tune": tunes[:1],
        "corpus": tunes[:: len(tunes) // CORPUS_TUNES][:CORPUS_TUNES],
        "line": [long_line(tunes[::20], LINE_NOTES)],
    }
    return list(melseg.segment_all(chosen[size]))


@cache
def music(scratch: Path, size: str, extension: str) -> Path:
    """A file, or for the corpus a folder, with phrase marks."""
    folder = scratch / f"{size}-{extension}"
    folder.mkdir()
    for number, result in enumerate(phrased(size)):
        _write(result, path := folder / f"{number:03}.{extension}")
    return folder if size == "corpus" else path


def _write(result: melseg.Segmentation, path: Path) -> None:
    if layout := NOTE_FORMATS.get(path.suffix[1:]):
        item = AnnotatedMelody(result.melody, (melseg.Annotation(result.boundaries),))
        path.write_text("".join(layout.join([layout.render(item)])))
    elif path.suffix == ".mei":
        melseg.write(result, xml := path.with_suffix(".musicxml"))
        verovio.enableLog(verovio.LOG_OFF)
        toolkit = verovio.toolkit()
        toolkit.setOptions({"breaks": "none"})
        toolkit.loadFile(str(xml))
        path.write_text(toolkit.getMEI())
        xml.unlink()
    else:
        melseg.write(result, path)
