import re

from documents import Paragraph, assert_same, blocks, docx_text, paragraphs

FEES = [["Service", "Fee"], ["Daily cleaning", "$1800"], ["Windows", "$250"]]


def check(run):
    text = docx_text("agreement.docx")
    assert "Contractor" not in text, "Contractor is still there"
    assert text.count("Subcontractor") == 2, "Subcontractor was changed"
    assert_same(paragraphs("agreement.docx"), "967b40f7", "other wording or a style changed")

    found = blocks("agreement.docx")
    places = [place for place, block in enumerate(found) if not isinstance(block, Paragraph)]
    assert len(places) == 1, f"there are {len(places)} tables"
    before, table = found[places[0] - 1], found[places[0]]
    assert before.text.endswith("fees each month:"), "the table is not right after the line on fees"
    assert [[re.sub(r",|\.00$", "", cell) for cell in row] for row in table] == FEES, f"the table holds {table}"
