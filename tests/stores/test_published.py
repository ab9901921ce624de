"""A finished store is read from a zip file or from a web server on loopback, and never written."""

import contextlib
import shutil
import socket
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import farkle_solver as fs
from farkle_solver.store import published
from faults.rig import Rig
from in_process import as_json, files_in, run

RULES = fs.load_rules("facebook", goal=500, floor=-100)
CHUNK = "start_win/c/0/0/0/0/0"
RELEASED = sorted(path.name for path in Path(__file__).parent.glob("format_*.zarr"))


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def store(solved, tmp_path):
    return shutil.copytree(solved(RULES).store, tmp_path / "game.zarr")


class Files(SimpleHTTPRequestHandler):
    """It lists no folder. The server's `fault` is what it does in place of sending `CHUNK`."""

    def do_GET(self):
        if self.server.fault and self.path.endswith(CHUNK):
            self.server.fault(self, Path(self.translate_path(self.path)).read_bytes())
        else:
            super().do_GET()

    def list_directory(self, path):
        self.send_error(403)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def served(folder, fault=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=folder.parent)) as server:
        server.fault = fault
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{folder.name}"
        finally:
            server.shutdown()


def zipped(store, folder, name=lambda name: name, more=()):
    with zipfile.ZipFile(path := folder / "game.zip", "w", zipfile.ZIP_DEFLATED) as file:
        for each, (data, _) in files_in(store).items():
            file.writestr(name(each.relative_to(store).as_posix()), data)
        for other in more:
            file.writestr(other, b"\0\5\26\7")
    return path


def by_command(*command, inside=False):
    def make(store):
        if not shutil.which(command[0]):
            pytest.skip(f"there is no {command[0]}")
        path, cwd = store.with_suffix(".zip"), store if inside else store.parent
        subprocess.run([*command, path, "." if inside else store.name], cwd=cwd, check=True)
        return path

    return make


_MACOS = ["__MACOSX/._game.zarr", "__MACOSX/game.zarr/._zarr.json", "game.zarr/.DS_Store"]
ZIPS = {
    "zip -r": by_command("zip", "-qr"),
    "from inside": by_command("zip", "-qr", inside=True),
    "python": by_command(sys.executable, "-m", "zipfile", "-c"),
    "macOS": lambda store: zipped(store, store.parent, "game.zarr/{}".format, _MACOS),
    "deep": lambda store: zipped(store, store.parent, "paper/data/a.zarr/{}".format, ["README"]),
    "dotted": lambda store: zipped(store, store.parent, "./{}".format),
    "Windows": lambda store: zipped(store, store.parent, lambda n: f"a/{n}".replace("/", "\\")),
    "renamed": lambda store: zipped(store, store.parent).rename(store.parent / "a [1]::b"),
}


def assert_answers_as(place, store, client):
    for question in (["value", "--turn", 300, "--dice", 3], ["advise", "115234"]):
        assert as_json(*question, "--store", place) == as_json(*question, "--store", store)
    found, expected = (as_json("info", "--store", each) for each in (place, store))
    assert found | {"store": "", "size": 0} == expected | {"store": "", "size": 0}
    assert found["size"] == (place.stat().st_size if isinstance(place, Path) else None)
    assert "complete" in run("info", "--store", place).stdout
    assert fs.open_solution(place).to_xarray().identical(fs.open_solution(store).to_xarray())
    assert fs.verify(place, client=client).ok


@pytest.mark.parametrize("how", ZIPS)
def test_a_zip_file_opens_however_it_was_made(store, how):
    assert fs.open_solution(ZIPS[how](store)).win() == fs.open_solution(store).win()


@pytest.mark.slow
@pytest.mark.parametrize("how", ["zip -r", "from inside", "python", "macOS"])
def test_a_zip_file_answers_as_its_folder(store, client, how):
    assert_answers_as(ZIPS[how](store), store, client)


@pytest.mark.slow
def test_a_server_with_no_listings_answers_as_its_folder(store, client):
    with served(store) as url:
        assert_answers_as(url, store, client)


@pytest.mark.slow
def test_pythons_own_server_and_the_real_command(store, client, farkle, tmp_path):
    with contextlib.closing(Rig(tmp_path)) as rig:
        command = f"{sys.executable} -u -m http.server --bind 127.0.0.1 0 >&2"
        url = rig.start("sh", "-c", command).says(r"\((http://\S+)\)")[1] + "game.zarr/"
        assert_answers_as(url, store, client)
        done = farkle("value", "--store", url)
    expected = farkle("value", "--store", store)
    assert (done.stdout, done.stderr) == (expected.stdout, expected.stderr)


@pytest.mark.slow
@pytest.mark.parametrize("name", RELEASED)
def test_released_stores_open_in_both_ways(name, tmp_path, client):
    store = Path(__file__).parent / name
    win, problems = fs.open_solution(store).win(), fs.verify(store, client=client).problems
    with served(store) as url:
        for place in (url, zipped(store, tmp_path)):
            assert fs.open_solution(place).win() == win
            assert fs.verify(place, client=client).problems == problems


def sending(cut, length=None):
    def send(request, data):
        request.send_response(200)
        if length:
            request.send_header("Content-Length", length(data))
        request.end_headers()
        request.wfile.write(cut(data))

    return send


FAULTS = {
    "gone": (lambda request, _: request.send_error(404), f"{CHUNK} in .* is missing"),
    "refused": (lambda request, _: request.send_error(503), "Cannot read .*503"),
    "cut": (sending(lambda data: data[:-9], len), "Cannot read .*not completed"),
    "cut unseen": (sending(lambda data: data[:-9]), f"{CHUNK} in .* is cut short"),
    "a page": (sending(lambda _: b"<html>Sign in</html>"), "fails its checksum"),
    "hung up": (lambda *_: None, "Cannot read .*disconnected"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_server_that_drops_a_chunk_gives_an_error(store, name):
    fault, message = FAULTS[name]
    with served(store, fault) as url, pytest.raises(fs.RunError, match=message):
        fs.open_solution(url).win()


@pytest.mark.slow
@pytest.mark.parametrize("name", FAULTS)
def test_a_dropped_chunk_is_no_fill_value_and_fails_verify(store, name):
    fault, message = FAULTS[name]
    with served(store, fault) as url:
        with pytest.raises(fs.RunError, match=message):
            fs.open_solution(url).to_xarray().start_win.compute()
        run("verify", "--store", url, "--workers", 1, status=1)


def test_a_silent_server_and_an_absent_one_are_given_up(monkeypatch):
    monkeypatch.setattr(published, "SILENCE_SECONDS", 0.1)
    monkeypatch.setattr(published, "_web", published._web.__wrapped__)
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{server.getsockname()[1]}/game.zarr"
        with pytest.raises(fs.RunError, match=f"Cannot read {url}: .*Check the address"):
            fs.open_solution(url)
        server.listen()
        with pytest.raises(fs.RunError, match=f"Cannot read {url}: it gives no answer"):
            fs.open_solution(url)


def test_an_address_with_no_store(store):
    zipped(store, store.parent)
    with served(store) as url, pytest.raises(fs.InputError, match=r"no store at.*Download a zip"):
        fs.open_solution(url.replace(".zarr", ".zip"))


def test_damage_in_a_zip_file_is_named(store):
    path = zipped(store, store.parent)
    solution, data = fs.open_solution(path), bytearray(path.read_bytes())
    data[data.index(CHUNK.encode()) + len(CHUNK) + 100] ^= 1
    path.write_bytes(data)
    with pytest.raises(fs.DamagedStoreError, match=f"{CHUNK} .* checksum.*folder that it was made"):
        solution.win()
    path.write_bytes(data[:-100])
    with pytest.raises(fs.RunError, match="no whole zip file"):
        fs.open_solution(path)


def test_a_zip_file_of_two_stores_or_of_none(store):
    path = zipped(store, store.parent, "a.zarr/{}".format, ["b.zarr/zarr.json"])
    with pytest.raises(fs.InputError, match=r"a\.zarr/ beside b\.zarr/"):
        fs.open_solution(path)
    with pytest.raises(fs.InputError, match="something other than a Farkle store"):
        fs.open_solution(zipped(store / "score/c", store.parent))


def test_neither_is_solved_into_or_removed(store):
    path, before = zipped(store, store.parent), files_in(store.parent)
    with served(store) as url:
        for place in (path, url, f"{url}/new"):
            for command in ("solve", "remove"):
                assert "is only read" in run(command, "--store", place, status=2).stderr
    assert files_in(store.parent) == before


@pytest.mark.slow
def test_a_solve_starts_from_a_published_store(store, client, solved):
    deeper = RULES.with_settings({"penalty.floor": -200})
    found = fs.solve(deeper, store.parent / "deep", client=client, start_from=ZIPS["macOS"](store))
    assert found.opening == pytest.approx(solved(deeper).opening, rel=2e-9)
