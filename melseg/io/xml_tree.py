"""Bytes to an XML tree, with no entity expanded and nothing fetched."""

import re
from functools import lru_cache
from typing import TypeAlias

from lxml import etree

from melseg.core.errors import ReadError
from melseg.io.limits import MAX_XML_NODES, check_count
from melseg.io.text import decode

Element: TypeAlias = etree._Element
XML_ID = "xml-id"
_LARGEST = 1e12

# XML forbids these, yet editors let them into titles and lyrics.
_CONTROL_CODES = bytes(set(range(32)) - set(b"\t\n"))
_PLAIN_AMPERSAND = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);)")


def parse_xml(data: bytes, *, has_ids: bool = False) -> Element:
    """The root element of a document, without comments or blank text.

    With `has_ids`, each xml:id attribute is left unchecked, under the name `XML_ID`.
    """
    # Parsing the very bytes that were searched means that no encoding can hide a declaration.
    content = decode(data).encode().translate(None, _CONTROL_CODES)
    if b"<!ENTITY" in content:
        raise ReadError("the XML declares entities, which are not allowed")
    if len(content) > MAX_XML_NODES:
        nodes = content.count(b"<") - content.count(b"</") + content.count(b"=")
        check_count(nodes, MAX_XML_NODES, "XML elements and attributes")
    if b"&" in content:
        content = _PLAIN_AMPERSAND.sub(b"&amp;", content)
    if has_ids:  # libxml2 refuses an xml:id that is repeated or starts with a digit
        content = content.replace(b"xml:id=", f"{XML_ID}=".encode())
    # Leave collect_ids alone: turning it off makes libxml2 load the DTD.
    parser = etree.XMLParser(
        encoding="utf-8",
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_blank_text=True,
        remove_comments=True,
        remove_pis=True,
    )
    document = content.lstrip()
    try:
        return etree.fromstring(document, parser)
    except etree.XMLSyntaxError as error:
        line = (error.lineno or 1) + content.count(b"\n", 0, len(content) - len(document))
        cause = error.msg.partition(", line ")[0].strip()
        if cause.startswith("Excessive depth"):
            raise ReadError("XML elements are nested more than 256 deep", f"line {line}") from None
        raise ReadError(f"the XML is damaged or cut short ({cause})", f"line {line}") from None


def drop_namespaces(root: Element) -> None:
    """Give every element its plain name."""
    for element in root.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2]


def whole_numbers(text: str | None) -> tuple[int, ...]:
    """The numbers in a text such as "3+2" or "1, 2"."""
    return tuple(map(int, re.findall(r"\d{1,9}", text or "")))


@lru_cache(maxsize=1024)
def optional_number(text: str | None) -> float | None:
    """The number in `text`, or None if there is none."""
    try:
        value = float(text or "")
    except ValueError:
        return None
    return value if abs(value) < _LARGEST else None


def one_line(text: str | None) -> str:
    """`text` with single spaces between its words."""
    return " ".join((text or "").split())
