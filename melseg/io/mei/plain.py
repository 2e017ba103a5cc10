"""Reducing a <score> to one reading, with bars as its children and events as those of layers."""

from typing import cast

from lxml import etree

from melseg.core.errors import ReadError
from melseg.io.limits import MAX_NOTES, check_count
from melseg.io.mei import values
from melseg.io.xml_tree import XML_ID, Element

_CHOICES = ("app", "rdgGrp", "choice", "ossia")
_READINGS = ("lem", "corr", "reg", "expan", "add", "measure", "staff", "layer")
_WRAPPERS = (
    *(*_CHOICES, "lem", "rdg", "subst", "corr", "reg", "expan", "abbr", "sic", "orig", "add"),
    *("supplied", "unclear", "damage", "restore", "section", "ending"),
    *("beam", "bTrem", "graceGrp", "ligature"),
)
_SHORTHAND = ("mRpt", "mRpt2", "multiRpt", "halfmRpt", "beatRpt", "cpMark")
_COPIED = ("section", "ending", "measure", "staff", "layer", "beam", "tuplet", "bTrem", "fTrem")


def make_plain(score: Element) -> None:
    """Choose among readings and remove wrappers. Each bar in an ending gets its number."""
    for options in list(score.iter(*_CHOICES)):
        readings = [reading for reading in options if reading.tag in _READINGS]
        readings.sort(key=lambda reading: options.tag == "ossia" and reading.get("n") is None)
        options[:] = (readings or list(options))[:1]
    for restored in score.iterfind(".//restore/del"):
        restored.tag = "restore"
    etree.strip_elements(score, "del", "annot", with_tail=False)
    _refuse_shorthand(score)
    for line_break in score.iter("lb"):
        line_break.text = " "
    for note in score.iterfind(".//graceGrp//*"):
        note.set("grace", "unknown")
    for ending in score.iter("ending"):
        for bar in ending.iter("measure"):
            bar.set("ending", ending.get("n") or ending.get("label") or "")
    etree.strip_tags(score, *_WRAPPERS)
    _lift_children(score)


def _lift_children(score: Element) -> None:
    """State each <accid> and <dot> as an attribute of its event."""
    for child in score.iter("accid", "dot"):
        event = child.getparent()
        if event is None or event.tag not in values.TIMED:
            continue
        if child.tag == "dot":
            event.set("dots", event.get("dots") or str(len(event.findall("dot"))))
        for name in ("accid", "accid.ges"):
            if value := child.get(name):
                event.set(name, value)
    etree.strip_elements(score, "accid", "dot")


def _refuse_shorthand(score: Element) -> None:
    copies = cast(
        list[Element], score.xpath("(.//@copyof | .//@sameas)/parent::*[not(* or @pname)]")
    )
    for element in (*score.iter(*_SHORTHAND), *copies):
        is_whole = element.tag in ("rest", "space") and element.get("dur")
        if element.tag in (*_SHORTHAND, *_COPIED, *values.TIMED, "graceGrp") and not is_whole:
            raise ReadError(f"<{element.tag}> abbreviates notes; write them out", bar_of(element))


def bar_of(element: Element) -> str:
    """Where an element is, for an error."""
    bar = next(element.iterancestors("measure"), element)
    number = bar.get("n", "")[:20] if bar.tag == "measure" else ""
    return f"bar {number}" if number else f"line {element.sourceline}"


def take_tuplets(score: Element) -> dict[Element, float]:
    """The share of its written length that each event in a tuplet lasts. The wrappers go."""
    shares: dict[Element, float] = {}
    groups = [(group, list(group.iter(*values.TIMED))) for group in score.iter("tuplet", "fTrem")]
    etree.strip_tags(score, "tuplet", "fTrem")
    for group, events in groups + _spanned_events(score):
        # Each side of a tremolo is written with the length of the whole.
        share = 0.5 if group.tag == "fTrem" else values.tuplet_share(group)
        for event in events:
            shares[event] = shares.get(event, 1.0) * share
    return shares


def _spanned_events(score: Element) -> list[tuple[Element, list[Element]]]:
    """Each <tupletSpan> and its events: those that it lists, or those between its two ends."""
    spans = list(score.iter("tupletSpan"))
    voices: dict[tuple[str | None, str | None], list[Element]] = {}
    places: dict[str | None, tuple[list[Element], int]] = {}
    for staff in score.iter("staff") if spans else ():
        for layer in staff.iterchildren("layer"):
            voice = voices.setdefault((staff.get("n"), layer.get("n")), [])
            for event in layer.iterchildren(*values.TIMED):
                places.update({head.get(XML_ID): (voice, len(voice)) for head in event.iter()})
                voice.append(event)
    spanned, count = [], 0
    for span in spans:
        listed = values.ids(span, "plist")
        found = [places.get(id) for id in listed or values.ids(span, "startid", "endid")]
        ends = list(filter(None, found))
        if listed and len(ends) == len(found):
            spanned.append((span, list({voice[index] for voice, index in ends})))
        elif (
            not listed and len(ends) == 2 and ends[0][0] is ends[1][0] and ends[0][1] <= ends[1][1]
        ):
            (voice, first), (_, last) = ends
            check_count(count := count + last - first, MAX_NOTES, "notes in tuplets")
            spanned.append((span, voice[first : last + 1]))
        else:
            raise ReadError("a <tupletSpan> does not name its notes in one layer", bar_of(span))
    return spanned
