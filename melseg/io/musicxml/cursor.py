"""The one position in a bar that notes, <backup> and <forward> move."""

from melseg.core.errors import ReadError
from melseg.core.types import TIME_EPSILON
from melseg.io.musicxml.values import number, printed_length
from melseg.io.xml_tree import Element, optional_number

_ROUNDING_SHARE = 0.1  # the last note of a tuplet may absorb the rounding of all the others


class Cursor:
    """Keeps the true time in a bar beside the file's own count, whose tuplets may be rounded."""

    def __init__(self) -> None:
        self.time = 0.0
        self._divisions = 0.0
        self._chord_onset = 0.0
        self._filled = 0.0
        self._drift = 0.0  # the true time less the file's count
        self._drift_at: dict[int, float] = {}

    def set_divisions(self, text: str | None) -> None:
        """Take up a new <divisions>."""
        self._divisions = number(text, "divisions")
        if self._divisions < TIME_EPSILON:
            raise ReadError("<divisions> must be above 0")

    def quarters(self, divisions: str | None) -> float:
        """The quarter notes in an <offset>."""
        return (optional_number(divisions) or 0.0) / (self._divisions or 1)

    def place(
        self, note: Element, duration: str | None, is_chord: bool, is_tuplet: bool
    ) -> tuple[float, float]:
        """Step over a note or rest, and give its onset and length."""
        count = optional_number(duration)
        if count is None or count < 0 or not self._divisions:
            count = self._missing_count(note, duration)
        length = counted = count / self._divisions
        if is_tuplet and (printed := printed_length(note)):
            error = abs(printed - counted)
            if error < max(1 / self._divisions - TIME_EPSILON, _ROUNDING_SHARE * printed):
                length = printed
        if is_chord:
            return self._chord_onset, length
        onset = self._chord_onset = self.time
        self.time = onset + length
        if self.time > self._filled:
            self._filled = self.time
        if self._drift or length != counted:
            self._drift += length - counted
            self._drift_at[round((self.time - self._drift) * self._divisions)] = self._drift
        return onset, length

    def _missing_count(self, note: Element, duration: str | None) -> float:
        """Where <duration> or <divisions> is left out, the printed note value stands in."""
        printed = printed_length(note)
        if duration is None and printed:
            self._divisions = self._divisions or 1
            return printed * self._divisions
        count = _count(duration)
        self._divisions = count / printed if count and printed else 1
        return count

    def move(self, duration: str | None, *, is_backwards: bool) -> None:
        """Follow a <backup> or <forward>, but never to before the bar."""
        divisions = self._divisions or 1
        step = (-1 if is_backwards else 1) * _count(duration) / divisions
        counted = max(0.0, self.time - self._drift + step)
        usual = 0.0 if is_backwards else self._drift
        self._drift = self._drift_at.get(round(counted * divisions), usual) if counted else 0.0
        self.time = counted + self._drift
        self._filled = max(self._filled, self.time)

    def close_bar(self, full: float) -> float:
        """Start a new bar, and give how much of the last was filled."""
        filled = self._filled
        slack = max(map(abs, self._drift_at.values())) if self._drift_at else 0.0
        self._drift_at.clear()
        self.time = self._chord_onset = self._filled = self._drift = 0.0
        return full if abs(filled - full) < slack + TIME_EPSILON else filled


def _count(duration: str | None) -> float:
    count = number(duration, "duration")
    if count < 0:
        raise ReadError("<duration> must not be negative")
    return count
