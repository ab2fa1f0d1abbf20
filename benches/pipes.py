#!/usr/bin/env python3
"""Times `status`, the list of pipes and `/metrics` on a site with many pipes.

benches/pipes.py [--binary PATH] [--pipes N] [--rounds N]
"""

import argparse
import http.client
import pathlib
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial

from service import serving

BOOK = "=LDR  00000nam\\a2200000\\a\\4500\n=001  1\n=245  10$aAtlas of {name}.\n"
PIPE = """\
harvest: {{method: copy, directory: in/{name}, settle: 0s}}
normalization: marc21
enrichment: standard
holdings: koha
schedule: 0 4 29 2 *
"""


def make_site(folder: pathlib.Path, pipes: int) -> None:
    (folder / "pipes").mkdir()
    for name in (f"p{number}" for number in range(pipes)):
        (folder / "in" / name).mkdir(parents=True)
        (folder / "in" / name / "1.mrk").write_text(BOOK.format(name=name))
        (folder / "pipes" / f"{name}.yaml").write_text(PIPE.format(name=name))


def get(address: str, path: str) -> None:
    connection = http.client.HTTPConnection(address)
    connection.request("GET", path)
    response = connection.getresponse()
    response.read()
    if response.status != 200:
        raise SystemExit(f"{path} gave {response.status}")


def report(name: str, work: Callable[[], object], rounds: int) -> None:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    print(f"{name:12}{statistics.median(times) * 1000:8.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--binary", default="target/release/bibpipe", type=pathlib.Path)
    parser.add_argument("--pipes", default=500, type=int)
    parser.add_argument("--rounds", default=9, type=int)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        make_site(folder, arguments.pipes)
        bibpipe = [arguments.binary.resolve(), "--site", folder]
        run = partial(subprocess.run, check=True, capture_output=True)
        run([*bibpipe, "run", "--all"])
        report("status", partial(run, [*bibpipe, "status"]), arguments.rounds)
        with serving(arguments.binary.resolve(), folder) as address:
            for path in ["/", "/pipes/p0", "/sources", "/api/status", "/metrics"]:
                report(path, partial(get, address, path), arguments.rounds)


if __name__ == "__main__":
    main()
