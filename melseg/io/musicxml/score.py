"""A MusicXML score from its parts and their headers."""

from melseg.core.errors import ReadError
from melseg.io.barred import score_from_parts
from melseg.io.musicxml.document import bars_by_part
from melseg.io.musicxml.part import PartReader
from melseg.io.score import ReadOptions, Score
from melseg.io.xml_tree import Element, one_line, whole_numbers


def build_score(root: Element, options: ReadOptions) -> Score:
    """The score under a <score-partwise> or <score-timewise>."""
    headers = {part.get("id"): part for part in root.iterfind("part-list/score-part")}
    readers: list[PartReader] = []
    for part_id, bars in bars_by_part(root):
        try:
            readers.append(PartReader(bars, wants_jumps=options.unfold))
        except ReadError as error:
            raise ReadError(error.cause, f"part {len(readers) + 1}, {error.place}") from None
        if part_id in headers:
            _read_header(readers[-1], headers[part_id])
    title = one_line(root.findtext("movement-title") or root.findtext("work/work-title"))
    return score_from_parts(readers, title, options)


def _read_header(part: PartReader, header: Element) -> None:
    labels = header.iter("part-name", "instrument-name", "midi-program")
    texts = {label.tag: one_line(label.text) for label in reversed(list(labels))}
    programs = whole_numbers(texts.get("midi-program"))
    part.name = texts.get("part-name") or texts.get("instrument-name", "")
    part.program = programs[0] - 1 if programs and 1 <= programs[0] <= 128 else None
