"""The requests that solves make for each chunk, from the log of an S3 server on loopback."""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import Figure
from benchmarks.yardstick import Yardstick

_THREE, _OFFERS = "--rules basic --players 3 --chunk-steps 2", "--set turn.piggyback=true"
_PENALTY = "--set penalty.points=100 --set penalty.farkles=3 --goal 300 --floor -100"
GAMES = {
    "three players": f"{_THREE} --goal 600",
    "three, piggybacking": f"{_THREE} {_OFFERS} --goal 500",
    "three, a penalty": f"{_THREE} {_PENALTY}",
    "three, a penalty and piggybacking": f"{_THREE} {_PENALTY} {_OFFERS}",
    "two, with chunks waiting in the store": "--goal 1000 --floor -500 --chunk-steps 5",
}

# Games this small would otherwise keep their chunks in memory.
_WAITING_IN_STORE = """
from farkle_solver.cli.main import main
from farkle_solver.solver import writer

writer.buffers_in_store = lambda *_: True
main()
"""


@dataclass(frozen=True)
class Server:
    endpoint: str
    log: Path

    def requests(self, game: str) -> list[str]:
        """Those of one solve into a new bucket, each as `METHOD path status`."""
        bucket = uuid.uuid4().hex
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        direct.open(urllib.request.Request(f"{self.endpoint}/{bucket}", method="PUT")).close()
        solve = ["solve", *game.split(), "--workers=2", "-q", f"--store=s3://{bucket}/game.zarr"]
        subprocess.run(
            [sys.executable, "-c", _WAITING_IN_STORE, *solve],
            env=self._environment(),
            stdout=subprocess.DEVNULL,
            check=True,
        )
        found = re.findall(rf'([A-Z]+ /{bucket}\S*) HTTP\S*" (\d+)', self.log.read_text())
        return [" ".join(request) for request in found[1:]]

    def _environment(self) -> dict[str, str]:
        """With no way to any other service, and none of the user's credentials."""
        theirs = ("AWS_", "BOTO_", "FSSPEC_")
        return {
            **{name: value for name, value in os.environ.items() if not name.startswith(theirs)},
            **dict.fromkeys(["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], "dummy"),
            **dict.fromkeys(["AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"], os.devnull),
            **dict.fromkeys(["BOTO_CONFIG", "FSSPEC_CONFIG_DIR"], os.devnull),
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_EC2_METADATA_DISABLED": "true",
            "no_proxy": "127.0.0.1",
        }


@contextlib.contextmanager
def serving() -> Iterator[Server]:
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", "0"]
    with (
        tempfile.NamedTemporaryFile() as file,
        subprocess.Popen(command, stdout=file, stderr=file) as server,
    ):
        try:
            log = Path(file.name)
            while not (found := re.search(r"Running on (http://[\d.:]+)", log.read_text())):
                if server.poll() is not None:
                    raise RuntimeError(f"The S3 server failed:\n{log.read_text()}")
                time.sleep(0.05)
            yield Server(found[1], log)
        finally:
            server.kill()


def chunks_moved(requests: list[str]) -> int:
    """Those read or written. A look for an absent one is none.

    A scratch file, with plays or a part of the last round, counts as one written and read once.
    """
    chunks = sum(bool(re.fullmatch(r"(GET|PUT) \S*/c(/\d+)+ 200", each)) for each in requests)
    return chunks + 2 * sum(bool(re.match(r"PUT \S*/scratch/", each)) for each in requests)


def run(_: Yardstick) -> Iterator[Figure]:
    with serving() as server:
        for name, game in GAMES.items():
            requests = server.requests(game)
            each = len(requests) / chunks_moved(requests)
            yield Figure(name, each, "requests a chunk", at_most=1.1)
