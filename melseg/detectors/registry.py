"""Find detectors by name: the built-in ones, those registered by decorator, and plugins.

Nothing is imported until a detector is asked for.
"""

import os
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, TypeAlias, TypeVar

from melseg.core.errors import DetectorError, UsageError, unknown_name
from melseg.detectors import contrast, information, learned, patterns, rules
from melseg.detectors.base import Detector

T = TypeVar("T", bound=Callable[..., Any])
DetectorLike: TypeAlias = str | os.PathLike[str] | Detector

DEFAULT_DETECTOR = "neural"
ENTRY_POINT_GROUP = "melseg.detectors"

#: Hybrids are made of detectors and so lie in the layer above; here they are only named.
HYBRIDS = {
    "hybrid": "stacking:PearceHybrid",
    "stack": "stacking:Stack",
    "multi-strategy": "multi_strategy:MultiStrategy",
    "committee": "committee:Committee",
    "sum": "weighted:WeightedSum",
    "vote": "weighted:Vote",
    "percentile": "percentile:Percentile",
}
_BUILT_IN = {
    name: f"{family.__name__}.{place}"
    for family in (learned, rules, patterns, information, contrast)
    for name, place in family.DETECTORS.items()
} | {name: f"melseg.hybrid.{place}" for name, place in HYBRIDS.items()}
_BUILT_IN["novelty"] = "melseg.hybrid.novelty:Novelty"  # it combines features, not detectors
_registered: dict[str, type[Detector]] = {}


def register(name: str) -> Callable[[T], T]:
    """Make a `Detector` subclass, or a function from a melody to its profile, known by `name`."""
    if not isinstance(name, str) or not name or set(name) & set(":,=/ "):
        raise UsageError(f'give register a plain name, as in @register("mine"), not {name!r}')
    if name in _BUILT_IN:
        raise UsageError(f"'{name}' is a built-in detector; choose another name")

    def add(target: T) -> T:
        _registered[name] = _as_detector_class(name, target)
        return target

    return add


def detector_names() -> list[str]:
    """The names of all detectors, built-in ones first."""
    return list({**_BUILT_IN, **_registered, **_plugins()})


def detector_class(name: str) -> type[Detector]:
    """Load a detector's class. Raises `DetectorError` if it is a plugin that does not load."""
    if name in _BUILT_IN:
        module, _, attribute = _BUILT_IN[name].partition(":")
        return getattr(import_module(module), attribute)
    if name not in _registered:
        if name not in _plugins():
            raise unknown_name("detector", name, detector_names())
        try:
            _registered[name] = _as_detector_class(name, _plugins()[name].load())
        except Exception as error:
            raise DetectorError(f"the plugin '{name}' does not load: {error!r}") from error
    return _registered[name]


def get_detector(detector: DetectorLike | type[Detector] | None = None) -> Detector:
    """A detector from a name with parameters (`grouper:length=8`) or a saved model's path.

    None gives the default.
    """
    if isinstance(detector, Detector):
        return detector
    if isinstance(detector, type) and issubclass(detector, Detector):
        return detector()
    if not isinstance(detector, str | os.PathLike | None):
        raise UsageError(f"a detector is a name, a path or a Detector, not {detector!r}")
    text = DEFAULT_DETECTOR if detector is None else os.fspath(detector)
    name, _, parameters = text.partition(":")
    if name not in _BUILT_IN and name not in _registered and os.path.isfile(text):
        from melseg.detectors.saving import load_detector

        return load_detector(text)
    if os.sep in name or name.endswith(".npz"):
        raise UsageError(f"there is no saved detector at {text}")
    return detector_class(name).from_text(parameters)


@cache
def _plugins() -> dict[str, Any]:
    from importlib.metadata import entry_points

    return {entry.name: entry for entry in entry_points(group=ENTRY_POINT_GROUP)}


def _as_detector_class(name: str, target: Any) -> type[Detector]:
    members = {
        "name": name,
        "__doc__": target.__doc__,
        # A class made here cannot be imported, so a worker process has to make it again.
        "__reduce__": lambda self: (_blank_detector, (name, target), vars(self)),
    }
    if isinstance(target, type) and issubclass(target, Detector):
        if vars(target).get("name") in (None, name):
            target.name = name
            return target
        return type(target.__name__, (target,), members)
    if isinstance(target, type) or not callable(target):
        raise UsageError(f"'{name}' must be a subclass of melseg.Detector, or a function")
    return type(name, (Detector,), {**members, "profile": staticmethod(target)})


def _blank_detector(name: str, target: Any) -> Detector:
    return object.__new__(_as_detector_class(name, target))
