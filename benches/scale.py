#!/usr/bin/env python3
"""Times a large catalog beside one of the input alone, and measures each command's memory.

benches/scale.py BINARY FOLDER_OF_MARC WORK_FOLDER --copies 50 [--cases changes search ...]

The work folder keeps the gzipped copies for the next time. It needs 0.6 GB for each copy of
100,000 records. Memory is the most that was resident, without mapped files. Linux only.
"""

import argparse
import gzip
import http.client
import json
import os
import pathlib
import re
import shutil
import statistics
import subprocess
import tempfile
import threading
import time
from typing import Any, NamedTuple

import marc
from service import serving

CHANGED_RECORDS = 1000
ROUNDS = 3
COMMANDS = {
    "search": [["search", "--rebuild"], ["search", "annual report"], ["search", "--facets"]],
    "check": [["check"]],
    "review": [["review", "--json"]],
    "export": [["export", "--merged"]],
    "regroup": [["run", "a", "--force-dedup", "--force-frbr"]],
    "renormalize": [["run", "a", "--type", "no_harvest"]],
}
BOOK = "=LDR  00000nam\\a2200000\\a\\4500\n=001  {0}\n=245  10$aAtlas of the river {0}.\n"


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    stages: str = ""


def resident_megabytes(process: int) -> float:
    try:
        found = re.search(r"RssAnon:\s*(\d+)", pathlib.Path(f"/proc/{process}/status").read_text())
    except OSError:
        return 0
    return int(found[1]) / 1024 if found else 0


def show(case: str, timing: Timing, against: Timing | None = None) -> None:
    ratio = f"{timing.seconds / against.seconds:.2f} x {against.seconds:.2f} s" if against else ""
    figures = f"{timing.seconds:8.2f} s {timing.cpu_seconds:8.1f} CPU s {timing.megabytes:5.0f} MB"
    print(f"{case:36} {figures}  {ratio:18} {timing.stages}", flush=True)


class Site:
    def __init__(self, binary: pathlib.Path, folder: pathlib.Path, files: list[pathlib.Path]) -> None:
        self.binary, self.folder = binary, folder
        self.bibpipe = [str(binary), "--site", str(folder)]
        shutil.rmtree(folder, ignore_errors=True)
        for name in ["pipes", "normalization-rules", "in"]:
            (folder / name).mkdir(parents=True)
        for file in files:
            (folder / "in" / file.name).hardlink_to(file)
        harvest = "harvest: {method: copy, directory: in, settle: 0s}"
        (folder / "pipes/a.yaml").write_text(f"{harvest}\nnormalization: local")
        self.rules = folder / "normalization-rules/local.yaml"
        self.rules.write_text("extends: marc21")
        os.sync()

    def timed(self, arguments: list[str], out: Any = subprocess.DEVNULL) -> Timing:
        peak, ended, start = 0.0, threading.Event(), time.perf_counter()
        with tempfile.TemporaryFile("w+") as errors:
            process = subprocess.Popen(self.bibpipe + arguments, stdout=out, stderr=errors)

            def watch() -> None:
                nonlocal peak
                while not ended.wait(0.02):
                    peak = max(peak, resident_megabytes(process.pid))

            threading.Thread(target=watch).start()
            _, status, usage = os.wait4(process.pid, 0)
            ended.set()
            if status:
                errors.seek(0)
                raise SystemExit(f"{arguments} failed: {errors.read()}")
        return Timing(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak)

    def run(self, outcome: str, count: int) -> Timing:
        with tempfile.TemporaryFile("w+") as out:
            timing = self.timed(["run", "a", "--json"], out)
            out.seek(0)
            report = json.load(out)
        if report["counts"][outcome] != count:
            raise SystemExit(f"expected {count} {outcome}, and got {report}")
        return timing._replace(stages=", ".join(f"{s['name']} {s['seconds']:.2f}" for s in report["stages"]))

    def change(self, records: list[bytes], turn: int) -> Timing:
        chosen = records[turn :: len(records) // CHANGED_RECORDS][:CHANGED_RECORDS]
        (self.folder / f"in/changes-{turn}.mrc").write_bytes(b"".join(map(marc.retitled, chosen)))
        os.sync()
        return self.run("updated", len(chosen))


def copies_of(records: list[bytes], count: int, work: pathlib.Path) -> list[pathlib.Path]:
    files = [work / f"copy-{copy:03}.mrc.gz" for copy in range(count)]
    if not all(file.exists() for file in files):
        for file, content in zip(files, marc.multiplied(records, count)):
            if not file.exists():
                file.with_suffix(".part").write_bytes(gzip.compress(content, 1))
                file.with_suffix(".part").rename(file)
    return files


def submit_while_regrouping(site: Site, case: str, command: list[str]) -> None:
    (site.folder / "pipes/partner.yaml").write_text("type: no_harvest\nnormalization: marc21")
    waits = list[float]()
    with serving(site.binary, site.folder) as address:
        begun = time.perf_counter()
        regroup = subprocess.Popen(site.bibpipe + command, stdout=subprocess.DEVNULL)
        while regroup.poll() is None:
            time.sleep(1)
            connection, start = http.client.HTTPConnection(address), time.perf_counter()
            connection.request("POST", "/api/pipes/partner/submissions?wait=600", BOOK.format(time.time_ns()))
            if json.load(connection.getresponse())["counts"]["added"] != 1:
                raise SystemExit("a submission was not added")
            waits.append(time.perf_counter() - start)
    if regroup.returncode:
        raise SystemExit("the regrouping failed")
    print(f"{len(waits)} submissions in a {case} regrouping of {time.perf_counter() - begun:.0f} s:", end=" ")
    print(f"median {statistics.median(waits):.2f} s, slowest {max(waits):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ["binary", "folder", "work"]:
        parser.add_argument(name, type=pathlib.Path)
    parser.add_argument("--copies", type=int, default=10)
    cases = ["changes", *COMMANDS, "submissions"]
    parser.add_argument("--cases", nargs="*", choices=cases, default=cases)
    arguments = parser.parse_args()
    binary, work = arguments.binary.resolve(), arguments.work
    work.mkdir(exist_ok=True)
    records = list(marc.read(sorted(arguments.folder.glob("*.mrc*"))))
    files, count = copies_of(records, arguments.copies, work), len(records)
    records = list(marc.read(files[:1]))

    def load_small() -> Timing:
        return Site(binary, work / "small", files[:1]).run("added", count)

    before = [load_small(), load_small()]
    large = Site(binary, work / "large", files)
    load = large.run("added", count * len(files))
    small = Site(binary, work / "small", files[:1])
    show(f"first load of {count * len(files):,}", load, sorted([*before, small.run("added", count)])[1])
    print(f"database: {(large.folder / 'var/catalog.sqlite').stat().st_size / 1e6:.0f} MB", flush=True)
    for case in arguments.cases:
        if case == "changes":
            rounds = [(large.change(records, turn), small.change(records, turn)) for turn in range(ROUNDS)]
            rounds.sort(key=lambda pair: pair[0].seconds / pair[1].seconds)
            show(f"{CHANGED_RECORDS:,} changed records", *rounds[ROUNDS // 2])
        elif case == "submissions":
            submit_while_regrouping(large, "forced", COMMANDS["regroup"][0])
            (large.folder / "bibpipe.yaml").write_text("matching: {print_with_online: true}")
            submit_while_regrouping(large, "new profile's", ["run", "a"])
        elif case == "renormalize":
            large.rules.write_text("extends: marc21\nfields: {display.lds01: '001'}")
        for command in COMMANDS.get(case, []):
            show(" ".join(command), large.timed(command))


if __name__ == "__main__":
    main()
