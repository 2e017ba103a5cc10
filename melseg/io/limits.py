"""The sizes past which input is refused. docs/formats.md states them."""

from melseg.core.errors import ReadError

MAX_FILE_BYTES = 2**30  # also once gunzipped: the largest MTCFeatures file has about 600 MB
MAX_UNPACKED_BYTES = 256 * 2**20  # one member of a zip or an .mxl
MAX_ARCHIVE_BYTES = 64 * 2**30  # all the members of a zip, unpacked
MAX_ARCHIVE_DEPTH = 3  # zips inside zips
#: Lower limits for the formats that say more in a byte than JSON does.
MAX_FORMAT_BYTES = {
    **dict.fromkeys(("midi", "kern", "abc", "esac"), 64 * 2**20),
    **dict.fromkeys(("musicxml", "mei", "table"), 256 * 2**20),
}

MAX_NOTES = 2_000_000  # in one score, after unfolding repeats
MAX_PARTS = 1000
MAX_TUNE_CHARACTERS = 10_000_000  # ABC and EsAC
MAX_XML_NODES = 5_000_000  # elements and attributes, which take some 300 bytes each in memory
MAX_RESTING_BARS = 10_000  # written as one sign


def check_count(count: int, limit: int, things: str) -> None:
    """Refuse a file that has more than `limit` of some `things`."""
    if count > limit:
        raise ReadError(f"there are more than {limit:,} {things}")
