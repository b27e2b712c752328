import os
import stat
from pathlib import Path

import pytest

from runner.errors import BadInput, EnvironmentFault
from runner.runs.log import read_events
from runner.runs.shared import container_user


def listing(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


def test_inputs_become_writable_copies_for_the_container(start, write):
    original = write("sales.csv", "a,b")
    original.chmod(0o444)
    write("papers/2026/notes.md")
    run = start(inputs=["sales.csv", "papers", "./sales.csv"])
    assert listing(run.files) == ["papers", "papers/2026", "papers/2026/notes.md", "sales.csv"]
    for path in (run.files, *run.files.rglob("*")):
        assert (path.stat().st_uid, path.stat().st_gid) == container_user()
        assert path.stat().st_mode & stat.S_IWUSR
    assert run.changes() == []
    (run.files / "sales.csv").write_text("c,d")
    assert original.read_text() == "a,b"
    assert stat.S_IMODE(run.dir.stat().st_mode) == 0o700


@pytest.mark.parametrize(
    ("task", "complaint"),
    [
        ({"inputs": ["absent.csv"]}, "Cannot read the input .*absent.csv"),
        ({"inputs": ["pipe"]}, "pipe, socket or device"),
        ({"inputs": ["a/data.csv", "b/data.csv"]}, "have one name"),
        ({"inputs": ["huge"]}, "max_shared_mb"),
        ({"inputs": ["a", "b"], "settings": {"max_shared_files": 3}}, "max_shared_files"),
        ({"output": "a/data.csv"}, "output folder"),
        ({"output": "a/data.csv/below"}, "output folder"),
        ({"expect": ["../report.xlsx"]}, "not in the shared folder"),
        ({"expect": ["/tmp/report.xlsx"]}, "not in the shared folder"),
        ({"expect": [""]}, "not in the shared folder"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(start, write, tmp_path, task, complaint):
    write("a/data.csv")
    write("b/data.csv")
    os.mkfifo("pipe")
    os.truncate(write("huge"), 1 << 36)
    before = listing(tmp_path)
    with pytest.raises(BadInput, match=complaint):
        start(**{"output": "out/new"} | task)
    assert listing(tmp_path) == before


@pytest.mark.skipif(os.getuid() == 0, reason="root may read and write anything")
def test_unreadable_input_and_unwritable_output_are_refused(start, write):
    write("folder/locked.csv").chmod(0)
    with pytest.raises(BadInput, match=r"locked\.csv"):
        start(inputs=["folder"])
    Path("closed").mkdir(0o555)
    with pytest.raises(BadInput, match="output folder"):
        start(output="closed/out")


def test_a_failed_copy_leaves_no_run(start, write, state, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("runner.runs.shared.digest", full)
    with pytest.raises(EnvironmentFault, match="No space left"):
        start(inputs=[write("a.csv")])
    assert listing(state) == ["runs"]


def test_links_in_an_input_folder_bring_nothing_from_outside(start, write):
    write("private/key")
    write("project/real.txt", "real")
    Path("project/key").symlink_to("../private/key")
    Path("project/private").symlink_to("../private")
    Path("project/loop").symlink_to("loop")
    Path("project/again").symlink_to(".")
    Path("project/alias.txt").symlink_to("real.txt")
    os.mkfifo("project/pipe")
    run = start(inputs=["project"])
    assert listing(run.files / "project") == ["alias.txt", "real.txt"]
    assert not (run.files / "project/alias.txt").is_symlink()
    assert "and 4 more" in list(read_events(run.dir))[-1].text


def test_a_link_that_the_user_names_is_followed(start, write):
    Path("latest.csv").symlink_to(write("archive/2026.csv", "rows"))
    assert (start(inputs=["latest.csv"]).files / "latest.csv").read_text() == "rows"


def test_the_state_folder_is_left_out_of_an_input(start, write, tmp_path):
    start()
    write("a.txt")
    assert listing(start(inputs=["."]).files) == [tmp_path.name, f"{tmp_path.name}/a.txt"]


def test_an_earlier_runs_file_can_be_an_input(start, write):
    earlier = start(inputs=[write("a.txt")])
    assert listing(start(inputs=[earlier.files]).files) == ["files", "files/a.txt"]


def test_a_file_handed_in_later_goes_through_no_planted_link(start, write, tmp_path):
    victim = write("elsewhere/victim.txt", "untouched")
    run = start()
    (run.files / "extra.txt").symlink_to(victim)
    (run.files / "more").symlink_to(victim.parent)
    write("more/victim.txt", "new")
    assert run.add_input(write("extra.txt", "new")) == "extra-2.txt"
    assert run.add_input(tmp_path / "more") == "more-2"
    assert victim.read_text() == "untouched"
    assert (run.files / "more-2/victim.txt").read_text() == "new"
    assert run.changes() == []


def test_a_file_handed_in_later_counts_against_the_limit(start, write):
    run = start(inputs=[write("a")], settings={"max_shared_files": 1})
    with pytest.raises(BadInput, match="max_shared_files"):
        run.add_input(write("b"))


def test_no_credential_is_stored(start):
    url = "https://me:hunter/2@models.test/v1?key=hunter3"
    run = start(settings={"base_url": url, "presets": {"mine": {"model": "compatible/m", "base_url": url}}})
    stored = (run.dir / "task.json").read_text()
    assert "hunter" not in stored
    assert stored.count('"https://models.test/v1"') == 2
    assert run.task.settings.base_url == url
