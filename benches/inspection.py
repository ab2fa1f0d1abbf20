#!/usr/bin/env python3
"""Times `bibpipe inspect` in turns with yaz-marcdump, and compares its field counts with a count made here.

    benches/inspection.py BINARY FOLDER_OF_MARC

The files are MARC 21 in UTF-8, gzipped or not. Needs yaz and GNU time.
"""

import argparse
import collections
import json
import pathlib
import subprocess
import sys
import tempfile
import time
import typing

import marc

ROUNDS = 5
COPIES = 5


class Timing(typing.NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:7.2f} s {self.cpu_seconds:7.2f} CPU s {self.megabytes:5.0f} MB"


def timed(command: list[str], folder: pathlib.Path, output: pathlib.Path) -> Timing:
    usage = folder / "usage"
    with output.open("wb") as out:
        start = time.perf_counter()
        subprocess.run(["time", "-f", "%U %S %M", "-o", str(usage), *command], cwd=folder, stdout=out, check=True)
        seconds = time.perf_counter() - start
    user, system, kilobytes = map(float, usage.read_text().split())
    return Timing(seconds, user + system, kilobytes / 1024)


def count_fields(records: list[bytes]) -> dict[str, tuple[int, int]]:
    """The records that have each field and subfield, and how often it occurs."""
    having: collections.Counter[bytes] = collections.Counter()
    times: collections.Counter[bytes] = collections.Counter()
    for record in records:
        paths = []
        for tag, start, end in marc.entries(record):
            paths.append(tag)
            paths += [tag + b"$" + part[:1] for part in record[start : end - 1].split(b"\x1f")[1:] if part]
        having.update(set(paths))
        times.update(paths)
    return {path.decode(errors="replace"): (having[path], times[path]) for path in times}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=pathlib.Path)
    parser.add_argument("folder", type=pathlib.Path)
    arguments = parser.parse_args()
    records = list(marc.read(sorted(arguments.folder.glob("*.mrc*"))))
    with tempfile.TemporaryDirectory() as name:
        folder, nowhere = pathlib.Path(name), pathlib.Path("/dev/null")
        file, report = folder / "records.mrc", folder / "report.json"
        file.write_bytes(b"".join(records))
        inspect = [str(arguments.binary.resolve()), "inspect", "--json", str(file)]
        yaz = ["yaz-marcdump", "-o", "marcxml", str(file)]
        rounds = [(timed(inspect, folder, report), timed(yaz, folder, nowhere)) for _ in range(ROUNDS)]
        ours, theirs = sorted(rounds, key=lambda pair: pair[0].seconds / pair[1].seconds)[ROUNDS // 2]
        print(f"yaz-marcdump, {len(records):9,} records {theirs}")
        print(f"inspect,      {len(records):9,} records {ours}  {ours.seconds / theirs.seconds:.2f} x yaz")
        fields = json.loads(report.read_text())["fields"]

        with file.open("wb") as out:
            for copy in marc.multiplied(records, COPIES):
                out.write(copy)
        print(f"inspect,      {len(records) * COPIES:9,} records {timed(inspect, folder, nowhere)}")

    found = {
        path: (field["records"], field["occurrences"])
        for path, field in fields.items()
        if not path.startswith("LDR/") and "^" not in path
    }
    expected = count_fields(records)
    differing = sorted(path for path in found.keys() | expected.keys() if found.get(path) != expected.get(path))
    print(f"{len(expected):,} fields and subfields counted here; {len(differing)} differ", *differing)
    sys.exit(bool(differing))


if __name__ == "__main__":
    main()
