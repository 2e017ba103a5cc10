"""One pass over the definitions and bars of a movement."""

from collections.abc import Collection
from typing import TypeAlias

from melseg.core.errors import ReadError
from melseg.io.barred import BAR_END, WrittenBar
from melseg.io.limits import MAX_NOTES, MAX_PARTS, MAX_RESTING_BARS, check_count
from melseg.io.mei import values
from melseg.io.mei.controls import Controls
from melseg.io.mei.plain import bar_of, make_plain, take_tuplets
from melseg.io.mei.staff import Movement, Staff
from melseg.io.repeats import SignKind
from melseg.io.xml_tree import XML_ID, Element, one_line, whole_numbers

#: Each <measure> and its <staff> elements.
_Measures: TypeAlias = dict[Element, list[Element]]


def read_staves(score: Element, *, wants_jumps: bool) -> list[Staff]:
    """The staves of a <score>, which is rewritten on the way."""
    if score.tag == "parts":
        raise ReadError("there are separate <parts> but no <score>")
    make_plain(score)
    movement = Movement(
        tuplets=take_tuplets(score),
        tie_ends={id for tie in score.iter("tie") for id in values.ids(tie, "endid")},
        states_sounds=bool(score.xpath("boolean(.//*/@accid.ges)")),
        events={},
    )
    measures = {
        bar: [part for part in bar if part.tag == "staff"] for bar in score.findall("measure")
    }
    staves = _staves(score, measures, movement)
    bars = _read_measures(score, measures, staves) if staves else []
    _check_all_read(score, staves)
    if staves:
        Controls(staves, movement.events, bars).apply(score)
    if staves and wants_jumps:
        _read_repeats(next(iter(staves.values())), list(measures), bars)
    for staff in staves.values():  # events point back at their staves, and would keep the XML alive
        staff.events, staff.slurs = [], []
    movement.events.clear()
    return list(staves.values())


def _staves(score: Element, measures: _Measures, movement: Movement) -> dict[str, Staff]:
    """The staves by number, as they are defined from the top. Each <staff> gets its number."""
    definitions = [staff for staff in score.iter("staffDef") if staff.get("n")]
    by_id = {f"#{staff.get(XML_ID)}": staff.get("n", "") for staff in definitions}
    numbers = dict.fromkeys(staff.get("n", "") for staff in definitions)
    for measure in measures.values():
        for position, staff in enumerate(measure, 1):
            if not (number := staff.get("n")):
                staff.set("n", number := by_id.get(staff.get("def", ""), str(position)))
            numbers[number] = None
    check_count(len(numbers), MAX_PARTS, "staves")
    staves = {number: Staff(movement) for number in numbers}
    for staff in reversed(definitions):
        labels = (one_line(staff.get("label")), *map(values.text, staff.iterchildren("label")))
        staves[staff.get("n", "")].name = next(filter(None, labels), "")
    return staves


def _read_measures(score: Element, measures: _Measures, staves: dict[str, Staff]) -> list[int]:
    """Read the music, and give the index of the bar at which each <measure> starts."""
    counts = {
        measure: max(1, sum(whole_numbers(rest.get("num"))))
        for rest in score.iter("multiRest")
        for measure in rest.iterancestors("measure")
    }
    added = (sum(counts.values()) - len(counts)) * len(staves)
    check_count(added, MAX_RESTING_BARS, "bars of rest")
    check_count(len(score) * len(staves) + added, MAX_NOTES, "bars in all the staves")
    definitions: dict[Element, list[Element]] = {}
    for definition in score.iter("scoreDef", "staffDef"):  # one in a bar holds from its start
        line = [definition, *definition.iterancestors()]
        definitions.setdefault(line[line.index(score) - 1], []).append(definition)
    bars = []
    for element in score:
        try:
            for definition in definitions.get(element, ()):
                _define(definition, staves)
            if element in measures:
                fills = [staves[part.get("n", "")].read_bar(part) for part in measures[element]]
                number, count = element.get("n", "").strip(), counts.get(element, 1)
                bars.append(_close_bars(staves.values(), max(fills, default=0.0), number, count))
        except ReadError as error:
            raise ReadError(error.cause, bar_of(element)) from None
    for staff in staves.values():  # what is defined after the last bar never sounds
        staff.keys.pop((len(staff.bars), 0.0), None)
        staff.tempo.pop((len(staff.bars), 0.0), None)
    return bars


def _define(definition: Element, staves: dict[str, Staff]) -> None:
    stated = values.settings(definition)
    for number in staves if definition.tag == "scoreDef" else [definition.get("n", "")]:
        if staff := staves.get(number):
            staff.define(stated)
            if bpm := values.bpm(stated, staff.metre[1]):
                staff.tempo[len(staff.bars), 0.0] = bpm


def _close_bars(staves: Collection[Staff], filled: float, number: str, count: int) -> int:
    """Give every staff `count` bars of one length, and return the index of the first."""
    usual = (0, 4)
    for staff in staves:
        usual = usual if usual[0] else staff.metre
    filled = filled or 4 * usual[0] / usual[1]
    for staff in staves:
        first, metre = len(staff.bars), staff.metre if staff.metre[0] else usual
        staff.bars.append(WrittenBar(number, *metre, filled, True))
        staff.metre = staff.next_metre
        if count > 1:
            staff.bars += [WrittenBar("", *metre, filled, True)] * (count - 1)
    return first


def _check_all_read(score: Element, staves: dict[str, Staff]) -> None:
    for tag, things in (("note", "notes"), ("rest", "rests"), ("measure", "bars")):
        written = sum(1 for _ in score.iter(tag))
        read = sum(staff.seen.count(tag) for staff in staves.values())
        read = len(score.findall(tag)) if tag == "measure" else read
        if read != written:
            raise ReadError(
                f"only {read} of {written} {things} are in MEI elements that can be read"
            )


def _read_repeats(staff: Staff, measures: list[Element], bars: list[int]) -> None:
    ending = None
    for measure, first, stop in zip(measures, bars, [*bars[1:], len(staff.bars)], strict=False):
        for side, place in (("left", (first, 0.0)), ("right", (stop - 1, BAR_END))):
            line = measure.get(side)
            if line in ("rptstart", "rptboth"):
                staff.jumps.append((place, "repeat_start", ()))
            if line in ("rptend", "rptboth"):
                staff.jumps.append((place, "repeat_end", ()))
        if measure.get("ending") != ending:
            ending = measure.get("ending")
            kind: SignKind = "ending_stop" if ending is None else "ending_start"
            staff.jumps.append(((first, 0.0), kind, whole_numbers(ending)))
