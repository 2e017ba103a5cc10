"""MEI in common notation. docs/formats/mei.md says what is read."""

from collections.abc import Iterator
from dataclasses import replace

from melseg.core.errors import ReadError
from melseg.io.barred import score_from_parts
from melseg.io.mei.movement import read_staves
from melseg.io.score import NotMusicError, ReadOptions, Score
from melseg.io.xml_tree import drop_namespaces, one_line, parse_xml


def read_scores(data: bytes, options: ReadOptions) -> Iterator[Score | ReadError]:
    """One score for each movement."""
    root = parse_xml(data, has_ids=True)
    drop_namespaces(root)
    if root.tag not in ("mei", "meiCorpus"):
        raise NotMusicError(f"this is XML, but not an MEI score: it starts with <{root.tag}>")
    movements = [
        movement
        for movement in root.iter("score", "parts")
        if next(movement.iterancestors("music"), None) is not None
        and (movement.tag == "score" or movement.find("../score") is None)
    ]
    if not movements:
        raise ReadError("there is no <score>")
    title = one_line(root.findtext(".//titleStmt/title"))
    for number, movement in enumerate(movements, 1):
        id = str(number) if len(movements) > 1 else ""
        try:
            staves = read_staves(movement, wants_jumps=options.unfold)
            yield replace(score_from_parts(staves, title, options), id=id)
        except ReadError as error:
            if not id:
                raise
            yield ReadError(error.cause, f"movement {id}, {error.place}".rstrip(", "))
