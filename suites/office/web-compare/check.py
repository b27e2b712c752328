import re

from documents import docx_text


def check(run):
    text = docx_text("printer.docx").lower()
    assert "papyra" in text, "the note does not name Papyra"
    others = [name for name in ("inkwell", "monoline", "tonerton") if name in text]
    assert not others, f"the note names {others}"
    assert re.search(r"(?<!\d)1[, ]?467(\.00)?(?!\.?\d)", text), "the note does not give the total of $1,467"
