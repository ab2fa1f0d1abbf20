#!/usr/bin/env python3
"""Measures what history costs, and times an undo beside a first load.

    benches/undo.py FOLDER_OF_MARC BINARY [EARLIER_BINARY]

The bad delivery guts 30% of the records and deletes 40%. A binary from before there was history
shows what a first load pays for it.
"""

import gzip
import pathlib
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time

ROUNDS = 3
PIPE = "harvest: {method: copy, directory: in, settle: 0s}\nnormalization: marc21\n"


def run(binary: pathlib.Path, site: pathlib.Path, *words: str) -> tuple[float, bytes]:
    start = time.perf_counter()
    done = subprocess.run([binary, "--site", site, *words], capture_output=True, check=True)
    return time.perf_counter() - start, done.stdout


def new_site(site: pathlib.Path, files: list[pathlib.Path]) -> None:
    shutil.rmtree(site, ignore_errors=True)
    (site / "pipes").mkdir(parents=True)
    (site / "pipes/main.yaml").write_text(PIPE)
    (site / "in").mkdir()
    for file in files:
        shutil.copy2(file, site / "in")


def control_number(record: bytes) -> str:
    base = int(record[12:17])
    entries = (record[at : at + 12] for at in range(24, base - 1, 12))
    entry = next(entry for entry in entries if entry[:3] == b"001")
    start = base + int(entry[7:])
    return record[start : start + int(entry[3:7]) - 1].decode()


def bad_delivery(files: list[pathlib.Path]) -> str:
    contents = (gzip.decompress(f.read_bytes()) if f.suffix == ".gz" else f.read_bytes() for f in files)
    records = [record for content in contents for record in content.split(b"\x1d")[:-1]]
    return "".join(
        f"=LDR  00000{'n' if at % 10 < 3 else 'd'}am\\a2200000\\a\\4500\n"
        f"=001  {control_number(record)}\n=245  00$aOn order {at}.\n\n"
        for at, record in enumerate(records)
        if at % 10 < 7
    )


def number(site: pathlib.Path, query: str) -> int:
    catalog = sqlite3.connect(site / "var/catalog.sqlite")
    try:
        return int(catalog.execute(query).fetchone()[0] or 0)
    finally:
        catalog.close()


def main() -> None:
    folder, binary, *earlier = (pathlib.Path(word).resolve() for word in sys.argv[1:])
    files = sorted(folder.iterdir())
    bad = bad_delivery(files)
    loads, undos, ratios = [], [], []
    with tempfile.TemporaryDirectory() as scratch:
        site = pathlib.Path(scratch, "site")
        for _ in range(ROUNDS):
            before = []
            for other in earlier:
                new_site(site, files)
                before.append(run(other, site, "run", "main")[0])
            new_site(site, files)
            loads.append(run(binary, site, "run", "main")[0])
            ratios += [loads[-1] / seconds for seconds in before]
            good = run(binary, site, "export")[1]
            after_load = number(site, "SELECT count(*) FROM past_versions")
            (site / "in/z.mrk").write_text(bad)
            run(binary, site, "run", "main")
            kept = number(site, "SELECT count(*) FROM past_versions")
            room = number(site, "SELECT sum(pgsize) FROM dbstat WHERE name GLOB 'past_versions*'")
            sources = number(site, "SELECT sum(length(source)) FROM past_versions")
            undos.append(run(binary, site, "undo", "2", "--yes")[0])
            if run(binary, site, "export")[1] != good:
                raise SystemExit("the undo did not restore the export")
    print(f"first load: {statistics.median(loads):.2f} s, leaving {after_load} past versions")
    if ratios:
        print(f"first load against the earlier binary: {statistics.median(ratios):.3f} x")
    print(f"undo of {kept} changes: {statistics.median(undos):.2f} s, and the export is as before")
    print(f"room for a version, beyond its compressed source: {(room - sources) / kept:.0f} bytes")


if __name__ == "__main__":
    main()
