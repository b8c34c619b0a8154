import asyncio
import socket

import pytest
from tornado.httpclient import HTTPClientError

from avsr_lib import AvsrError
from avsr_lib.studio.launch import Studio
from avsr_lib.studio.session import UPLOAD_LIMIT
from tests.studio_client import Client, contents, sound_file

WORDS = '{"text": "yes"}'


def test_it_listens_on_loopback_alone_with_a_new_token_each_time(tmp_path, monkeypatch):
    bound, bind = [], socket.socket.bind
    monkeypatch.setattr(socket.socket, "bind", lambda s, to: bound.append(to[0]) or bind(s, to))
    tokens = set()
    for _ in range(2):
        with Studio(tmp_path, port=0, browser=False) as studio:
            tokens.add(Client(studio.url).address.path)
    assert set(bound) == {"127.0.0.1"} and len(tokens) == 2


def test_nothing_is_given_without_the_token(client):
    for name in ("", "main.js", "state", "takes/00"):
        for prefix in ("/", "//", f"/{'0' * 32}/", client.address.path[:-2] + "/"):
            assert client.request(prefix + name).status == 403
    assert client.request("/x/do/add-words", WORDS).status == 403
    assert client.request("").status == client.request("main.js").status == 200
    assert client.request(client.address.path[:-1]).headers["Location"] == client.address.path


def test_other_hosts_and_origins_are_refused(client):
    elsewhere = f"elsewhere.invalid:{client.address.port}"
    assert client.request("state", Host=elsewhere).status == 403
    assert client.request("state", Origin=f"http://{elsewhere}").status == 403
    for origin in (None, "null", f"http://{elsewhere}", "http://127.0.0.1:1"):
        assert client.request("do/add-words", WORDS, Origin=origin).status == 403
    assert client.state()["words"] == []
    assert client.request("state", Host=f"localhost:{client.address.port}").status == 200
    assert client.request("do/add-words", WORDS).json["words"]


def test_the_socket_is_guarded_as_well(client):
    async def opens(**how):
        try:
            (await client.socket(**how)).close()
        except HTTPClientError as error:
            return error.code
        return True

    elsewhere = {"Host": "elsewhere.invalid", "Origin": "http://elsewhere.invalid"}
    for how in ({"url": f"{client.origin}/x/"}, {"Origin": "http://127.0.0.1:1"}, elsewhere):
        assert asyncio.run(opens(**how)) == 403
    assert asyncio.run(opens()) is True


def test_only_the_pages_own_files_are_served(client):
    for path in ("../server.py", "..%2Fserver.py", "server.py", "takes/..%2F..%2Fx", "takes/00"):
        assert client.request(path).status == 404
    assert "default-src 'self'" in client.request("").headers["Content-Security-Policy"]


def test_a_large_upload_is_refused_before_it_is_read(client):
    reply = client.request("upload/take?name=a.wav", b"", Content_Length=str(UPLOAD_LIMIT + 1))
    assert (reply.status, reply.body) == (413, b"the limit is 100 MB")


@pytest.mark.parametrize(
    "body", ["", "[]", '{"rounds": "many"}', '{"rounds": 1e999}', '{"rounds": 2}']
)
def test_a_malformed_request_changes_nothing(client, body, tmp_path):
    assert client.request("do/rounds", body).status == 400
    assert not contents(tmp_path)


def test_a_file_that_is_no_take_is_refused_with_its_cause(client, tmp_path):
    client.do("add-words", text="two")
    (text := tmp_path / "a.txt").write_text("hello")
    (damaged := tmp_path / "a.mp4").write_text("hello")
    good = sound_file(tmp_path / "a.wav", "alto/two-1")
    assert b"not a sound or video" in client.upload("take", text, word="two").body
    assert client.upload("take", damaged, word="two").body.startswith(b"cannot be read")
    assert b"not one of the words" in client.upload("take", good, word="../two").body
    assert b"not ready" in client.upload("trial", good).body
    assert b"two words" in client.do("train").body
    assert list(contents(tmp_path / "mine")) == [".studio/settings.json"]


def test_a_port_in_use_and_a_file_for_a_folder_are_named(client, tmp_path):
    with pytest.raises(AvsrError, match=f"port {client.address.port} cannot be used"):
        Studio(tmp_path, port=client.address.port, browser=False)
    (tmp_path / "file").touch()
    with pytest.raises(AvsrError, match="is a file"):
        Studio(tmp_path / "file", port=0, browser=False)
