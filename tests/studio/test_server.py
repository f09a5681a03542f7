import os
import re
import runpy
import signal
import sys
from http.client import HTTPConnection
from pathlib import Path, PurePosixPath, PureWindowsPath
from urllib.parse import urlparse
from urllib.request import url2pathname

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fairdice as fd
from fairdice.studio.words import command_line, in_page_words, safe_name
from fairdice.tasks.design.request import DesignRequest

until = runpy.run_path(str(Path(__file__).with_name("driving.py")))["until"]

SOCKET = "/_nicegui_ws/socket.io/?EIO=4&transport=websocket"
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg==",
}


def status(server, path, headers, method="GET"):
    """Unless `headers` has a cookie of its own, as the owner's browser."""
    headers = {"Cookie": f"fairdice-{server.port}={server.token}", **headers}
    connection = HTTPConnection("127.0.0.1", server.port, timeout=120)
    try:
        connection.request(method, path, headers=headers)
        return connection.getresponse().status
    finally:
        connection.close()


def test_only_its_own_page_is_answered(server):
    own, other = server.address.rstrip("/"), "http://other.test"
    assert own.startswith("http://127.0.0.1:")
    assert status(server, "/painter.js", {"Host": f"localhost:{server.port}"}) == 200
    assert status(server, "/painter.js", {"Host": f"other.test:{server.port}"}) == 403
    assert [status(server, "/painter.js", {"Origin": each}) for each in (own, other, "null")] == [
        200,
        403,
        403,
    ]
    assert [status(server, SOCKET, UPGRADE | {"Origin": each}) for each in (own, other)] == [101, 403]
    assert status(server, "/", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}) == 403
    assert status(server, "/", {"Content-Length": str(10**9)}, "POST") == 413


def test_without_the_token_there_is_no_page_socket_upload_or_download(server):
    wrong = server.token[::-1]
    for cookie in ("", f"fairdice-{server.port}=", f"fairdice-{server.port}={wrong}"):
        stranger = {"Cookie": cookie}
        for path in ("/", "/?token=", f"/?token={wrong}", "/?token=%C3%A9", "/painter.js", "/favicon.ico"):
            assert status(server, path, stranger) == 403, path
        assert status(server, SOCKET, UPGRADE | stranger) == 403
        assert status(server, "/_nicegui/client/1/upload/1", stranger, "POST") == 403
    assert status(server, f"/painter.js?token={server.token}", {"Cookie": ""}) == 200


@pytest.mark.skipif(os.name != "posix", reason="modes and SIGHUP are POSIX's")
def test_its_folders_and_token_are_private_and_go_when_the_terminal_closes(tmp_path, monkeypatch, capsys):
    pytest.importorskip("nicegui")
    seen = {}

    def browse(address):
        page = Path(url2pathname(urlparse(address).path))
        seen.update(address=address, page=page.read_text(), mode=page.parent.stat().st_mode & 0o777)
        signal.raise_signal(signal.SIGHUP)

    monkeypatch.setattr("webbrowser.open", browse)
    monkeypatch.setattr("uvicorn.Server.run", lambda server, _: until(lambda: server.should_exit))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    with pytest.raises(KeyboardInterrupt):
        fd.studio(port=0, folder=tmp_path / "home")
    assert signal.signal(signal.SIGHUP, before) == signal.SIG_DFL
    token = re.search(r"token=(\w{32,})", capsys.readouterr().out)[1]
    assert token in seen["page"] and token not in seen["address"] and seen["mode"] == 0o700
    assert [(each.name, each.stat().st_mode & 0o777) for each in tmp_path.iterdir()] == [("home", 0o700)]
    assert {each.stat().st_mode & 0o777 for each in (tmp_path / "home").iterdir()} == {0o700}


def test_a_busy_port_is_explained(server, cli):
    ran = cli("studio", "--port", server.port, "--no-browser", "--folder", "home")
    assert ran.status == 2 and f"Port {server.port} is in use" in ran.err


def test_without_the_extra_it_says_how_to_install_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "nicegui", None)
    ran = cli("studio")
    assert ran.status == 2 and 'pip install ".[studio]"' in ran.err


def test_the_package_does_not_hide_the_call():
    assert callable(fd.studio) and "fairdice.studio.words" in sys.modules


@given(st.text("./\\:~-$ aé\0", max_size=12) | st.text())
def test_a_dropped_file_gets_a_plain_name(stem):
    name = safe_name(f"{stem}x.stl")
    assert PurePosixPath(name).name == PureWindowsPath(name).name == name
    assert name.endswith(".stl") and name[0] not in "-~." and len(name.encode()) < 255
    assert (safe_name("Zoë d6 (2).stl"), safe_name("con.stl")) == ("Zoë d6 (2).stl", "_con.stl")
    assert safe_name(f"{'long ' * 30}name.stl") == f"{'long ' * 30}name.stl"


def test_messages_name_fields_and_commands_name_flags():
    said = in_page_words("Give --faces N, not '--faces'. Or give --blank. Run `fairdice toss d6 --faces 6`.")
    assert said == "Give “Number of faces”, not '--faces'. Run `fairdice toss d6 --faces 6`."
    assert in_page_words("Wrote a.toml. Give --printer a.toml.") == "Give “Printer: a.toml”."
    assert in_page_words("Wrote set.3mf: 7 dice.") == "The file holds 7 dice."
    request = DesignRequest(6, start=Path("uploads/my a.stl"), infill=0, cross_check=False)
    assert command_line(request) == "fairdice design 6 --from 'my a.stl' --no-cross-check --infill 0"
