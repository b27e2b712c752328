"""A Writer document or a presentation as text. One export and a parse beat a UNO call for each paragraph."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, parse

from runner.guest.office.bridge import properties

_FILTERS = {"writer": "OpenDocument Text Flat XML", "impress": "OpenDocument Presentation Flat XML"}
_NOT_CONTENT = {"tracked-changes", "binary-data", "object", "forms", "note-citation", "creator", "date"}
_LOOKS = {
    ("font-weight", "bold"): "bold",
    ("font-style", "italic"): "italic",
    ("text-underline-style", "solid"): "underlined",
    ("text-align", "center"): "centred",
    ("text-align", "end"): "right-aligned",
}
_TOLD_STYLES = ("Title", "Subtitle", "Quotations", "Caption")
_ASIDES = {"annotation": "comment", "note": "note", "notes": "speaker notes"}


def prose_text(document: Any, kind: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        flat = Path(folder, "flat.xml")
        document.storeToURL(flat.as_uri(), properties(FilterName=_FILTERS[kind]))
        return FlatDocument(parse(flat).getroot()).text()


class FlatDocument:
    def __init__(self, root: Element) -> None:
        self._root = root
        self._slides = 0
        self._unseen_styles = {
            _attribute(style, "name") for style in root.iterfind(".//{*}style") if _hides_text(style)
        }

        automatic = root.iterfind("{*}automatic-styles/*")
        self._looks = {name: f"{name} style" for name in _TOLD_STYLES} | {
            _attribute(style, "name"): _look_of(style) for style in automatic
        }

    def text(self) -> str:
        margins = self._root.findall("{*}master-styles/*/{*}header") + self._root.findall(
            "{*}master-styles/*/{*}footer"
        )
        notes = [f"[{_tag(part)}: {words}]" for part in margins if (words := " ".join(self._lines(part)))]
        return "\n".join([*(line for body in self._root.iterfind("{*}body") for line in self._lines(body)), *notes])

    def _lines(self, parent: Element) -> Iterator[str]:
        for element in parent:
            tag = _tag(element)
            if tag in ("p", "h"):
                level = int(_attribute(element, "outline-level") or 1) if tag == "h" else 0
                if words := self._inline(element).strip():
                    yield f"{'#' * level} {words}{self._formatting(element)}".lstrip()
            elif tag == "table-row":
                yield "| " + " | ".join(" ".join(self._lines(cell)) for cell in element) + " |"
            elif tag == "list-item":
                for index, line in enumerate(self._lines(element)):
                    yield line if line.startswith("#") else ("  " if index else "- ") + line
            elif tag == "page":
                self._slides += 1
                yield f"## Slide {self._slides}"
                yield from self._lines(element)
            elif tag in _ASIDES:
                if words := " ".join(self._lines(element)):
                    yield f"[{_ASIDES[tag]}: {words}]"
            elif tag == "image":
                yield "[image]"
            elif tag not in _NOT_CONTENT and _attribute(element, "display") != "none":
                yield from self._lines(element)

    def _formatting(self, paragraph: Element) -> str:
        """What was set by hand on the paragraph or on words in it. It follows the text, which stays searchable."""
        whole = "".join(paragraph.itertext()).strip()
        notes = []
        for element in paragraph.iter():
            look, words = self._looks.get(_attribute(element, "style-name")), "".join(element.itertext()).strip()
            if look and words:
                notes.append(look if words == whole else f'{look}: "{words[:40]}"')
        return f" {{{'; '.join(list(dict.fromkeys(notes))[:6])}}}" if notes else ""

    def _inline(self, element: Element) -> str:
        parts = [element.text or ""]
        for child in element:
            tag = _tag(child)
            if tag == "s":
                parts.append(" " * int(_attribute(child, "c") or 1))
            elif tag in ("tab", "line-break"):
                parts.append("\t" if tag == "tab" else "\n")
            elif tag in _ASIDES or tag == "frame":
                holder = Element("holder")
                holder.append(child)
                parts.append(" ".join(self._lines(holder)))
            else:
                address = _attribute(child, "href")
                parts.append(f"[{self._inline(child)}]({address})" if address else self._inline(child))
            parts.append(child.tail or "")
        words = "".join(parts)
        is_unseen = _attribute(element, "style-name") in self._unseen_styles
        return f"[may be hidden from a reader: {words}]" if is_unseen and words.strip() else words


def _look_of(style: Element) -> str:
    settings = {(_name(key), value) for part in style for key, value in part.attrib.items()}
    styles = [f"{name} style" for name in _TOLD_STYLES if name == _attribute(style, "parent-style-name")]
    return ", ".join(styles + [word for setting, word in _LOOKS.items() if setting in settings])


def _hides_text(style: Element) -> bool:
    look = style.find("{*}text-properties")
    if look is None:
        return False
    size = _attribute(look, "font-size")
    is_tiny = size.endswith("pt") and float(size.removesuffix("pt")) <= 3
    return is_tiny or _attribute(look, "display") == "none" or _attribute(look, "color") == "#ffffff"


def _tag(element: Element) -> str:
    return _name(element.tag)


def _name(qualified: str) -> str:
    return qualified.rpartition("}")[2]


def _attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.attrib.items() if key.endswith("}" + name)), "")
