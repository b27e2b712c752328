"""The image as a desktop, without the guest service: each test is a shell script inside a locked-down container."""

import json
import subprocess

import openpyxl
import pytest

from runner.sandbox.engine import connect
from runner.sandbox.image import ensure_image

UID = 4321
"""One that the image has never heard of."""

HELPERS = r"""
set -e
PATH=/opt/hotdesk/bin:$PATH
wait_until() { until "$@" >/dev/null 2>&1; do sleep 0.05; done; }
is_active() { xdotool getactivewindow getwindowname | grep -q "$1"; }
panel() { wait_until xdotool search --onlyvisible --class tint2; }
# LibreOffice drops keys until its frame is active.
office_takes_keys() {
    python3 -c '
import uno
local = uno.getComponentContext()
resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
office = resolver.resolve("uno:pipe,name=hotdesk;urp;StarOffice.ComponentContext")
desktop = office.getByName("/singletons/com.sun.star.frame.theDesktop")
assert desktop.CurrentComponent.CurrentController.Frame.isActive()'
}
"""

PROXY = r"""
import socketserver

class Site(socketserver.StreamRequestHandler):
    def handle(self):
        read = self.rfile.read
        read(read(2)[1])
        self.wfile.write(b"\5\0")
        host = read(read(5)[4]).decode()
        print(host, int.from_bytes(read(2)), flush=True)
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        request = b"".join(iter(self.rfile.readline, b"\r\n"))
        if b"/data" in request:
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Disposition: attachment; filename=data.bin\r\n\r\nabc")
        else:
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n")
            self.wfile.write(b"<script>document.title = 'online ' + navigator.onLine</script>")

server = socketserver.ThreadingTCPServer(("127.0.0.2", 1080), Site)
open("/tmp/listening", "w")
server.serve_forever()
"""


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, connect() as client:
        patch.setenv("HOTDESK_HOME", str(tmp_path_factory.mktemp("home")))
        return client.inspect_image(ensure_image(client, print))


@pytest.fixture
def shared(tmp_path):
    folder = tmp_path / "shared"
    folder.mkdir()
    folder.chmod(0o777)
    return folder


@pytest.fixture
def run(image, shared):
    def run_script(script, session="session", screen="1280x800", stdin=""):
        options = (
            f"--rm --interactive --init --user={UID}:{UID} --cap-drop=ALL --read-only --network=none --shm-size=512m "
            f"--tmpfs=/tmp --tmpfs=/home/desk:uid={UID} --env=SCREEN={screen}"
        )
        command = [f"/opt/hotdesk/bin/{session}", "timeout", "90", "sh", "-xc", HELPERS + script]
        done = subprocess.run(
            ["docker", "run", *options.split(), f"--volume={shared}:/shared", image["Id"], *command],
            input=stdin,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr[-2000:]
        return done.stdout

    return run_script


def test_the_image_is_small(image):
    assert image["Size"] < 1.3e9


def test_the_command_has_stdio_to_itself_and_a_user(run):
    assert run("panel; cat; id -un; xdotool getdisplaygeometry", screen="1024x768", stdin="hello\n") == (
        "hello\ndesk\n1024 768\n"
    )


def test_the_guest_is_there_compiled_and_the_host_is_not(run):
    listing = run("panel; python3 -c 'import mss, runner.wire; mss.MSS().shot()'; find /opt/hotdesk/runner -maxdepth 2")
    paths = [line.removeprefix("/opt/hotdesk/runner/") for line in listing.splitlines()[1:]]
    assert {path.split("/")[0] for path in paths} == {"__init__.py", "__pycache__", "guest", "wire"}
    assert "guest/__pycache__" in paths


def test_there_is_a_live_view_but_no_terminal_or_compiler(run):
    found = run("ls /usr/share/novnc/core/rfb.js; which x11vnc x-terminal-emulator xterm gcc node tint2conf || true")
    assert found.split() == ["/usr/share/novnc/core/rfb.js", "/usr/bin/x11vnc"]


@pytest.mark.parametrize(
    ("x", "title", "accessible_name"),
    [
        (40, "Mozilla Firefox", "Firefox"),
        (105, "LibreOffice Calc", "soffice"),
        (170, "LibreOffice Writer", "soffice"),
        (245, "LibreOffice Impress", "soffice"),
        (335, "Document", "evince"),
        (430, "Mousepad", "mousepad"),
    ],
)
def test_a_panel_button_opens_its_app_focused_maximised_and_accessible(run, x, title, accessible_name):
    names = run(f"""
        panel
        xdotool mousemove {x} 786 click 1
        wait_until is_active '{title}'
        is_maximised() {{ xdotool getactivewindow getwindowgeometry | grep 'Geometry: 1280x7'; }}
        wait_until is_maximised
        ask() {{ gdbus call --session --object-path /org/a11y/atspi/accessible/root --dest "$@"; }}
        app() {{ ask org.a11y.atspi.Registry --method org.a11y.atspi.Accessible.GetChildren | grep -o ':1[.0-9]*'; }}
        wait_until app
        ask "$(app)" --method org.freedesktop.DBus.Properties.Get org.a11y.atspi.Accessible Name
    """)
    assert accessible_name.lower() in names.lower()


def test_calc_opens_and_saves_with_no_prompt_and_no_corrections(run, shared):
    (shared / "sales.csv").write_text("a;1\nb;2\nc;3\nÉcole;4\n")
    (shared / "sales.csv").chmod(0o666)
    run("""
        panel
        calc '--infilter=Text - txt - csv (StarCalc):59,34,76' sales.csv >/dev/null &
        wait_until office_takes_keys
        xdotool type --delay 40 "$(printf "Northeast\\rnorth\\rteh it's\\r")"
        xdotool key ctrl+s
        wait_until grep teh sales.csv
        xdotool key ctrl+shift+s
        wait_until is_active Save
        xdotool type --delay 40 "$(printf 'report.xlsx\\r')"
        wait_until is_active xlsx
    """)
    assert sorted(path.name for path in shared.iterdir()) == ["report.xlsx", "sales.csv"]
    assert (shared / "sales.csv").read_text() == "Northeast;1\nnorth;2\nteh it's;3\nÉcole;4\n"
    column = [cell.value for cell in openpyxl.load_workbook(shared / "report.xlsx").active["A"]]
    assert column == ["Northeast", "north", "teh it's", "École"]


def test_firefox_asks_the_proxy_for_the_page_and_nothing_else(run, shared):
    (shared / "proxy.py").write_text(PROXY)
    requests = run("""
        panel
        python3 proxy.py &
        wait_until test -e /tmp/listening
        firefox http://site.test/ >/dev/null &
        wait_until is_active 'online true'
        firefox http://site.test/data
        wait_until test -s data.bin
    """)
    assert set(requests.splitlines()) == {"site.test 80"}
    assert (shared / "data.bin").read_text() == "abc"


def test_firefox_knows_every_policy(run):
    script = "unzip -p /usr/lib/firefox-esr/browser/omni.ja modules/policies/policies-schema.json || true"
    known = json.loads(run(script, session="shell-session"))["properties"]
    used = json.loads(run("cat /etc/firefox/policies/policies.json", session="shell-session"))["policies"]
    assert set(used) - set(known) == set()


def test_the_shell_converts_documents_beside_the_reader_with_no_display(run):
    text = run(
        f"""
        office-reader >/dev/null &
        wait_until test -S /tmp/OSL_PIPE_{UID}_reader
        echo 'École 季度' >note.txt
        soffice --headless --convert-to pdf note.txt >/dev/null
        test -S /tmp/OSL_PIPE_{UID}_reader
        test -z "$DISPLAY"
        pdftotext note.pdf -
        """,
        session="shell-session",
    )
    assert text.strip() == "École 季度"
