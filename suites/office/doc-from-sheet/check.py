import re

from documents import assert_same, paragraphs, rows, workbook

SENTENCES = [
    "In the third quarter we took 1444 orders for revenue of $302045.",
    "The region with the highest revenue was East with $83471.",
]


def check(run):
    assert_same([rows(sheet) for sheet in workbook("results.xlsx")], "8075d1dd", "the workbook changed")
    lines = [re.sub(r",|\.00", "", paragraph.text) for paragraph in paragraphs("memo.docx")]
    for sentence in SENTENCES:
        assert sentence in lines, f"the memo does not say: {sentence}"
    assert_same(lines, "c70eb785", "the rest of the memo changed")
