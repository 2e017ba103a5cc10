"""The form in which a melody is easy to change."""

from dataclasses import dataclass

import numpy as np

from melseg.core.context import Metre
from melseg.core.types import Floats, Ints


@dataclass
class Tune:
    """A melody being changed. `opens` is the share of annotators who open a phrase on each note."""

    step: Floats  #: from each onset to the next
    duration: Floats
    pitch: Floats
    opens: Floats
    marks: Ints
    lyrics: np.ndarray | None
    metre: tuple[Metre, ...]
    start: float

    def take(self, notes: Ints) -> None:
        for name in ("step", "duration", "pitch", "opens", "marks", "lyrics"):
            if (values := getattr(self, name)) is not None:
                setattr(self, name, values[notes])

    @property
    def closes(self) -> np.ndarray:
        return np.append(self.opens[1:] >= 0.5, True)
