import hashlib
import os
import stat
import sys
import threading
import time

import pytest

from runner.runs import shared
from runner.runs.expect import unmatched
from runner.runs.reader import read_result, remove_run


def paths(files):
    return [file.path for file in files]


def nest(folder, depth, name="d"):
    current = os.open(folder, os.O_RDONLY)
    for _ in range(depth):
        os.mkdir(name, dir_fd=current)
        current, parent = os.open(name, os.O_RDONLY, dir_fd=current), current
        os.close(parent)
    os.close(os.open("bottom.txt", os.O_CREAT, 0o644, dir_fd=current))
    os.close(current)


def test_changes_are_judged_by_content(start, write):
    run = start(inputs=[write(name, "one") for name in ("edited", "saved again", "deleted")])
    write(run.files / "edited", "two")
    write(run.files / "saved again", "one")
    (run.files / "deleted").unlink()
    write(run.files / "sub/new.txt")
    assert paths(run.changes()) == ["edited", "sub/new.txt"]
    write(run.files / "edited", "six")
    assert run.changes()[0].model_dump() == {"path": "edited", "bytes": 3, "sha256": hashlib.sha256(b"six").hexdigest()}


def test_unchanged_files_are_not_read_again(start, write, monkeypatch):
    run = start(inputs=[write("input")])
    write(run.files / "new")
    time.sleep(0.03)
    first = run.changes()
    monkeypatch.delattr(shared, "digest")
    assert run.changes() == first


def test_leftovers_are_not_results(start, write):
    run = start(inputs=[write("given.part")])
    for name in (".~lock.a.xlsx#", "lu1234abcd.tmp", "old.pdf.part", "data.Xy3_k9Qa.tar.gz.part", "a.xlsx"):
        write(run.files / name)
    for name in ("old.pdf", "data.tar.gz", "empty.txt"):
        write(run.files / name, "")
    assert paths(run.changes()) == ["a.xlsx", "empty.txt"]
    assert run.unfinished_downloads() == ["data.tar.gz", "old.pdf"]
    assert run.finish("succeeded", "").incomplete_downloads == ["data.tar.gz", "old.pdf"]


@pytest.mark.parametrize(
    ("glob", "path", "met"),
    [
        ("report.xlsx", "report.xlsx", True),
        ("/shared/report.xlsx", "report.xlsx", True),
        ("*.pdf", "a/b/c.pdf", True),
        ("./*.pdf", "a/c.pdf", False),
        ("a/*.pdf", "a/b/c.pdf", False),
        ("a/**/*.pdf", "a/b/c.pdf", True),
        ("a/", "a/b/c.pdf", True),
        ("a/**", "a/c.pdf", True),
        ("plan [final].odt", "plan [final].odt", True),
        ("*.pdf", ".hidden.pdf", False),
        ("*.pdf", ".cache/c.pdf", False),
        ("report.xlsx", "report.xlsx.ods", False),
    ],
)
def test_expected_globs(glob, path, met):
    assert unmatched([glob], [path]) == ([] if met else [glob])


def test_success_needs_the_expected_file(start, write):
    run = start(inputs=[write("report.xlsx")], expect=["report.xlsx", "*.pdf"])
    write(run.files / "a.pdf")
    result = run.finish("succeeded", "Done.", "Saved it.")
    assert (result.status, result.answer, paths(result.files)) == ("failed", "Saved it.", ["a.pdf"])
    assert result.reason.endswith("--expect report.xlsx.")


def test_sealing_leaves_only_plain_readable_files(start, write):
    secret = write("outside/secret")
    secret.chmod(0o600)
    run = start(output="out")
    (run.files / "link").symlink_to(secret)
    (run.files / "folder link").symlink_to(secret.parent)
    os.mkfifo(run.files / "pipe")
    write(run.files / "tool").chmod(0o6777)
    write(run.files / "locked/file").chmod(0)
    (run.files / "locked").chmod(0)
    run.files.chmod(0o400)
    assert paths(run.changes()) == ["locked/file", "tool"]
    result = run.finish("failed", "Stuck.")
    modes = {path.name: stat.filemode(path.lstat().st_mode) for path in run.files.rglob("*")}
    assert modes == {"tool": "-rw-r--r--", "locked": "drwxr-xr-x", "file": "-rw-r--r--"}
    assert {path.stat().st_uid for path in (run.files, *run.files.rglob("*"))} == {os.getuid()}
    assert result.notes == ["Links and special files removed from the shared folder: 3."]
    assert not result.delivered["tool"].stat().st_mode & 0o6111
    assert stat.S_IMODE(secret.stat().st_mode) == 0o600


def test_hostile_names_are_made_plain_and_nothing_is_lost(start, write):
    run = start(output="out")
    names = ["a_b", "a\nb", "a\x1bb", "in\u202efdp.exe", "x\ty/z\r", "-rf", "季度 报告.xlsx", "é" * 127 + "\n"]
    names += ["caf\udce9.txt"] if sys.platform == "linux" else []
    for number, name in enumerate(names):
        write(run.files / name, str(number))
    result = run.finish("succeeded", "")
    assert all(file.path.isprintable() for file in result.files)
    assert sorted(int(path.read_text()) for path in result.delivered.values()) == list(range(len(names)))
    assert read_result(run.dir) == result


@pytest.mark.parametrize(("depth", "name"), [(1100, "d"), (30, "n" * 250)], ids=["deep", "long"])
def test_endless_nesting_is_flattened(start, depth, name):
    run = start(output="out")
    nest(run.files, depth, name)
    [file] = run.finish("failed", "Too deep.").delivered.values()
    assert file.name == "bottom.txt"
    assert file.exists()
    remove_run(run.dir)
    assert not run.dir.exists()


def test_measuring_follows_no_link_and_stops_at_the_limit(start, write):
    run = start(settings={"max_shared_files": 10})
    write(run.files / "sub/a", "12345")
    (run.files / "link").symlink_to(write("outside/big", "x" * 1000).parent)
    assert run.measure() == (5, 3)
    for number in range(50):
        write(run.files / str(number))
    assert run.measure()[1] == 11


def test_what_is_too_deep_to_measure_counts_as_over_the_limit(start):
    run = start()
    nest(run.files, 60)
    assert run.measure()[1] > run.task.settings.max_shared_files


def test_a_huge_sparse_file_is_not_read_and_hides_nothing(start, write):
    run = start(output="out")
    os.truncate(write(run.files / "a huge one"), 1 << 40)
    write(run.files / "report.txt")
    result = run.finish("failed", "Too big.")
    assert list(result.delivered) == ["report.txt"]
    assert "past its limits" in result.notes[0]
    remove_run(run.dir)


def test_a_racing_container_cannot_lead_the_host_outside(start, write):
    secret = write("outside/file", "secret")
    run = start()
    write(run.files / "real/file", "public")
    (run.files / "link").symlink_to(secret.parent)
    os.mkfifo(run.files / "pipe")
    write(run.files / "plain", "public")
    done = threading.Event()

    def swap():
        while not done.is_set():
            for name in ("real", "link", "plain", "pipe"):
                (run.files / name).rename(run.files / "bait")
                (run.files / "bait").rename(run.files / name)

    racer = threading.Thread(target=swap)
    racer.start()
    try:
        seen = {file.sha256 for _ in range(200) for file in run.changes()}
    finally:
        done.set()
        racer.join()
    assert seen == {hashlib.sha256(b"public").hexdigest()}


def test_delivery_overwrites_nothing_and_leaves_dot_files(start, write, tmp_path):
    mine = write("out/report.txt", "mine")
    write("out/same.txt", "new")
    elsewhere = write("elsewhere/keep").parent
    (tmp_path / "out/docs").symlink_to(elsewhere)
    (tmp_path / "out/dangling").symlink_to(elsewhere / "created")
    run = start(output="out")
    for name in ("report.txt", "same.txt", "docs/a.txt", "dangling", ".bashrc", ".git/hooks/pre-commit"):
        write(run.files / name, "new")
    result = run.finish("succeeded", "")
    assert {path: str(target.relative_to(tmp_path / "out")) for path, target in result.delivered.items()} == {
        "report.txt": "report-2.txt",
        "same.txt": "same.txt",
        "docs/a.txt": "docs-2/a.txt",
        "dangling": "dangling-2",
    }
    assert mine.read_text() == "mine"
    assert [path.name for path in elsewhere.iterdir()] == ["keep"]
    assert not list((tmp_path / "out").glob(".*"))
    assert any("report-2.txt" in note for note in result.notes)


def test_a_failed_delivery_is_reported_and_loses_nothing(start, write):
    run = start(output="out")
    write(run.files / "report.txt")
    write("out", "now a file")
    result = run.finish("succeeded", "", "Done.")
    assert (result.status, result.answer, result.delivered) == ("error", "Done.", {})
    assert str(run.files) in result.reason
    assert (run.files / "report.txt").exists()


@pytest.mark.parametrize(("count", "size"), [(500, 0), (8, 2**19)], ids=["files", "bytes"])
def test_a_flood_hides_no_earlier_result_and_is_no_success(start, write, count, size):
    run = start(output="out", settings={"max_shared_files": 10, "max_shared_mb": 1})
    write(run.files / "report.txt", "x" * (2**19 + 1))
    run.changes()
    for number in range(count):
        # As an unpacked archive's are, these are older by their own account.
        os.utime(write(run.files / str(number), "x" * size), (0, 0))
    result = run.finish("succeeded", "")
    assert "report.txt" in result.delivered
    assert result.status == "failed"
    assert ("max_shared_mb" if size else "max_shared_files") in result.reason
