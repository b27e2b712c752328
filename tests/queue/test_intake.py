"""From files, as people save them, to tasks."""

import csv
import io
import json
import random
from datetime import date

import pytest
import tomli_w
from openpyxl import Workbook

from runner.errors import BadInput
from runner.queue import table
from runner.queue.intake import of_file

TEMPLATE = "Quote {name} at {zip code}"


@pytest.fixture
def errands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(name, content, sheet=None, **flags):
        path = tmp_path / name
        if isinstance(content, Workbook):
            content.save(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return [entry.errand for entry in of_file(path, flags, sheet=sheet).entries]

    return read


@pytest.fixture
def tasks(errands):
    return lambda *arguments, **flags: [errand.text for errand in errands(*arguments, **flags)]


def workbook(*rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    return book


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'name,zip code\n"Lee, Ann",01234\n'),
        ("a.csv", "\ufeffsep=;\r\nCustomers, May\r\n;\r\nNAME;Zip_Code;\r\n\r\nLee, Ann ; 01234;\r\n;;\r\n"),
        ("a.txt", "Name\tZipCode\nLee, Ann\t01234\nName\tZipCode\n"),
        ("a.jsonl", '\n{"Name": "Lee, Ann", "zip-code": "01234", "more": [1]}\n'),
        ("a.toml", '[[row]]\nname = "Lee, Ann"\nzip_code = "01234"'),
    ],
)
def test_every_form_gives_the_same_task(tasks, name, content):
    assert tasks(name, content, task=TEMPLATE) == ["Quote Lee, Ann at 01234"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Add 1, 2 {x}\n\nSay hi\n"),
        ("a.csv", "Task\nAdd 1, 2 {x}\nSay hi"),
        ("a.csv", 'id,task\n1,"Add 1, 2 {x}"\n2,Say hi'),
        ("a.toml", 'tasks = ["Add 1, 2 {x}", "Say hi"]'),
    ],
)
def test_tasks_may_be_written_out(tasks, name, content):
    assert tasks(name, content) == ["Add 1, 2 {x}", "Say hi"]


def test_a_workbooks_cells_read_as_they_look(tasks):
    book = workbook(["Customers"], [], list("abcdef"), [1234, date(2026, 2, 1), 0.1 + 0.2, 0.075, 12.5, 42.0])
    for cell, pattern in {"A4": "00000", "D4": "0.0%", "E4": "0.00"}.items():
        book.active[cell].number_format = pattern
    assert tasks("a.xlsx", book, task="{a} {b} {c} {d} {e} {f}") == ["01234 2026-02-01 0.3 7.5% 12.50 42"]
    book.copy_worksheet(book.active).title = "June"
    with pytest.raises(BadInput, match="--sheet"):
        tasks("a.xlsx", book, task="{a}")
    assert tasks("a.xlsx", book, sheet="June", task="{a}") == ["01234"]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv", "name,zip cod\nAnn,1", "Did you mean `zip cod`"),
        ("a.csv", "name,zip code\nAnn,1\n\nLee, Ann,2\nBo,3,4", r"(?s)row 4: it has more cells.*row 5"),
        ("a.csv", "name,zip code\nAnn,1\nExported today", "row 3: `zip code` is missing"),
        ("a.csv", 'name,zip code\nAnn,1\n"Bo,2\nCy,3', "row 3: a quotation mark"),
        ("a.csv", "name,zip code\n,(US)\nAnn,1\nTotal,1", r"(?s)row 2.*units.*row 4.*totals"),
        ("a.csv", "name,Name,zip code\na,b,1", "two columns"),
        ("a.csv", "name,zip code\n", "no rows"),
        ("a.csv", "", "no rows"),
        ("a.csv", "name,zip code\nJosé,1".encode("cp1252"), "not UTF-8"),
        ("a.jsonl", '{"name": "a", "zip code": 1}\n{"name": ', "Line 2"),
        ("a.xlsx", "not a workbook", "no xlsx file"),
        ("a.xlsx", workbook(["name", "zip code"], ["Ann", "=1+1"], ["#N/A", 1]), r"(?s)row 2.*formula.*row 3.*#N/A"),
    ],
)
def test_a_faulty_file_names_the_cause(tasks, name, content, words):
    with pytest.raises(BadInput, match=words):
        tasks(name, content, task=TEMPLATE)


def test_too_many_rows_are_refused(tasks):
    with pytest.raises(BadInput, match="split it"):
        tasks("a.txt", "Go\n" * (table.MAX_ROWS + 1))


@pytest.mark.parametrize("cell", ["../secret.txt", "{folder}/secret.txt", "link", ".", "absent.pdf"])
def test_a_cell_names_only_a_file_under_its_folder(errands, tmp_path, cell):
    (tmp_path / "invoices").mkdir()
    (tmp_path / "invoices/a.pdf").touch()
    (tmp_path / "secret.txt").touch()
    (tmp_path / "invoices/link").symlink_to(tmp_path / "secret.txt")
    with pytest.raises(BadInput, match="correcting:\n  row 3"):
        errands("a.csv", f"file\na.pdf\n{cell.format(folder=tmp_path)}", task="Read it", input=["invoices/{file}"])


def test_a_cell_is_data_in_an_address_a_glob_and_a_task(errands):
    options = {"task": "{{{q}}}", "open": ["https://shop.example/?q={q}"], "expect": ["{q}.pdf"]}
    (errand,) = errands("a.csv", "q,network\n*&b={network},open", **options)
    assert (errand.text, errand.expect) == ("{*&b={network}}", ("[*]&b={network}.pdf",))
    assert errand.open == ("https://shop.example/?q=%2A%26b%3D%7Bnetwork%7D",)


def test_a_dry_run_prints_the_tasks_and_makes_nothing(hotdesk, tmp_path):
    (tmp_path / "a.csv").write_text("name,zip code\nAnn,007")
    assert hotdesk("batch", "a.csv", "--task", TEMPLATE, "--dry-run").stdout == "1. Quote Ann at 007\n"
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


@pytest.mark.parametrize("seed", range(40))
def test_any_cells_survive_any_format(tasks, seed):
    chance = random.Random(seed)
    header = chance.sample(["name", "Zip Code", "größe", "備考"], chance.randint(1, 4))

    def cell():
        return "".join(chance.choices("ab07 ,;\t|\"'\n{}\\é語", k=chance.randint(0, 8))).strip() or "0"

    rows = [[cell() for _ in header] for _ in range(chance.randint(1, 6))]
    records = [dict(zip(header, row, strict=True)) for row in rows]
    sheet = [["Report"], []] * chance.randint(0, 1) + [[name.upper() for name in header], *rows]
    text = io.StringIO()
    csv.writer(text, delimiter=chance.choice(",;\t|"), quoting=chance.choice([csv.QUOTE_ALL, 0])).writerows(sheet)
    files = {
        "a.csv": chance.choice(["", "\ufeff"]) + text.getvalue(),
        "a.jsonl": "\n".join(map(json.dumps, records)),
        "a.toml": tomli_w.dumps({"row": records}),
        "a.xlsx": workbook(*sheet),
    }
    template = "/".join(f"{{{name}}}" for name in header)
    for name, content in files.items():
        assert tasks(name, content, task=template) == ["/".join(row) for row in rows], name


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "json", "toml", "txt", "xlsx"])
def test_noise_gives_tasks_or_a_message(tasks, suffix):
    chance, pieces = random.Random(0), ["task", '"task"', *'\n\n,;"{}[]:=1\0 ', "null", '"\\ud800"', "\r"]
    for _ in range(200):
        try:
            outcome = tasks(f"a.{suffix}", "".join(chance.choices(pieces, k=chance.randint(0, 12))))
        except BadInput as refusal:
            outcome = [str(refusal)]
        assert all(outcome)
