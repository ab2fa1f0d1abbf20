#!/usr/bin/env python3
"""Times bibpipe beside yaz-marcdump and Catmandu, on any MARC 21 files in UTF-8.

    benches/speed.py FOLDER_OF_MARC [--postgres URL]

Needs yaz and GNU time. Catmandu (libcatmandu-marc-perl) is timed if it is installed.
"""

import argparse
import json
import os
import pathlib
import shutil
import subprocess
import tempfile
import time
import typing
from collections.abc import Callable

import marc

CATMANDU_RECORDS = 10_000
CHANGED_RECORDS = 1_000
CATMANDU_TAGS = """001 008 010a 020a 022a 035a 041a 050ab 082a 086a 100 110 130 240 245ab 245c 246 250
260 264 300 490 500a 520a 600 650 651 700 710 856u""".split()


class Timing(typing.NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    report: dict


def timed(command, stdin=None, stdout=subprocess.PIPE):
    with tempfile.NamedTemporaryFile("r") as usage:
        # Through GNU time, as a child of this large process would count its memory too.
        measured = ["time", "-f", "%U %S %M", "-o", usage.name, *map(str, command)]
        start = time.perf_counter()
        done = subprocess.run(measured, stdin=stdin, stdout=stdout, stderr=subprocess.PIPE)
        seconds = time.perf_counter() - start
        if done.returncode:
            raise SystemExit(f"{command} failed: {done.stderr.decode()}")
        user, system, kilobytes = map(float, usage.read().split())
    return Timing(seconds, user + system, kilobytes / 1024, json.loads(done.stdout or "{}"))


def median(times, measure):
    return sorted((measure() for _ in range(times)), key=lambda timing: timing.seconds)[times // 2]


def in_turns(times: int, measure: Callable[[], Timing], other: Callable[[], Timing]) -> tuple[Timing, Timing]:
    """Times a case right after the other, as a shared machine's speed drifts within minutes.

    Gives both timings of the round with the median ratio.
    """
    rounds = [(other(), measure()) for _ in range(times)]
    against, timing = sorted(rounds, key=lambda pair: pair[1].seconds / pair[0].seconds)[times // 2]
    return timing, against


def show(case: str, timing: Timing, against: Timing | None = None, of: str = "") -> Timing:
    ratio = f"{timing.seconds / against.seconds:.2f} x {of} ({against.seconds:.3f} s)" if against else ""
    stages = ", ".join(f"{s['name']} {s['seconds']:.2f}" for s in timing.report.get("stages", []))
    figures = f"{timing.seconds:7.3f} s {timing.cpu_seconds:7.2f} CPU s {timing.megabytes:5.0f} MB"
    print(f"{case:38} {figures}  {ratio:36} {stages}", flush=True)
    return timing


class Site:
    """A site with one pipe, whose rule set is `marc21` until `change_rule`."""

    def __init__(
        self, binary: pathlib.Path, folder: pathlib.Path, files: list[pathlib.Path], database: str | None = None
    ) -> None:
        self.binary, self.folder, self.changes = binary, folder, 0
        shutil.rmtree(folder, ignore_errors=True)
        for name in ["pipes", "normalization-rules", "in"]:
            (folder / name).mkdir(parents=True)
        for file in files:
            shutil.copy2(file, folder / "in")
        self.write("pipes/a.yaml", "harvest: {method: copy, directory: in}\nnormalization: local")
        self.write("normalization-rules/local.yaml", "extends: marc21")
        if database:
            self.write("bibpipe.yaml", f"database: {database}")
        os.sync()

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def bibpipe(self, *arguments):
        return timed([self.binary, *arguments, "--json", "--site", self.folder])

    def run(self, outcome: str, count: int, *arguments: str) -> Timing:
        timing = self.bibpipe("run", "a", *arguments)
        if timing.report["counts"][outcome] != count:
            raise SystemExit(f"expected {count} {outcome}, and got {timing.report}")
        return timing

    def change_rule(self):
        """Changes a display field of every record."""
        self.changes += 1
        rule = f"display.lds01: {{merge: [001, {{value: v{self.changes}}}]}}"
        self.write("normalization-rules/local.yaml", f"extends: marc21\nfields:\n  {rule}")

    def change_records(self, records):
        self.changes += 1
        chosen = records[self.changes :: len(records) // CHANGED_RECORDS][:CHANGED_RECORDS]
        file = self.folder / f"in/changes-{self.changes}.mrc"
        file.write_bytes(b"".join(map(marc.retitled, chosen)))
        # A file written this instant would be waited for, in case it is still arriving.
        os.utime(file, (time.time() - 60,) * 2)
        time.sleep(3)
        return self.run("updated", len(chosen))

    def show_size(self, marc_bytes):
        size = (self.folder / "var/catalog.sqlite").stat().st_size
        print(f"{'database size':38} {size / 1e6:7.0f} MB, {size / marc_bytes:.2f} x the MARC")


def catmandu(records, work, yaz):
    sample, fix = work / "sample.mrc", work / "map.fix"
    sample.write_bytes(b"".join(records[:CATMANDU_RECORDS]))
    maps = "".join(f"marc_map({tag},f{tag}.$append)\n" for tag in CATMANDU_TAGS)
    fix.write_text(maps + "remove_field(record)\n")
    with sample.open("rb") as file:
        command = ["catmandu", "convert", "MARC", "to", "JSON", "--fix", fix]
        part = timed(command, stdin=file, stdout=subprocess.DEVNULL)
    scale = len(records) / min(len(records), CATMANDU_RECORDS)
    whole = part._replace(seconds=part.seconds * scale, cpu_seconds=part.cpu_seconds * scale)
    show(f"Catmandu, 30 fields (scaled x {scale:.0f})", whole, yaz, "yaz")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=pathlib.Path, help="holds .mrc or .mrc.gz files")
    parser.add_argument("--binary", default=pathlib.Path(__file__).parents[1] / "target/release/bibpipe")
    parser.add_argument("--times", type=int, default=3, help="rounds of each case; the median counts")
    parser.add_argument("--postgres", metavar="URL", help="also load into this empty database, once")
    arguments = parser.parse_args()
    files, times = sorted(arguments.folder.glob("*.mrc*")), arguments.times
    records = list(marc.read(files))
    count = len(records)
    with tempfile.TemporaryDirectory() as work:
        work = pathlib.Path(work)
        unpacked, xml = work / "all.mrc", work / "all.xml"
        unpacked.write_bytes(b"".join(records))
        print(f"{count:,} records, {unpacked.stat().st_size / 1e6:.0f} MB, {os.cpu_count()} cores")

        def new_site(files, database=None):
            return Site(arguments.binary, work / "site", files, database)

        convert, sites = ["yaz-marcdump", "-o", "marcxml", unpacked], []

        def yaz():
            return timed(convert, stdout=subprocess.DEVNULL)

        def first_load(files=files, database=None):
            sites.append(new_site(files, database))
            return sites[-1].run("added", count)

        def renormalize():
            sites[-1].change_rule()
            return sites[-1].run("updated", count, "--type", "no_harvest")

        bare = show("yaz-marcdump -o marcxml", median(times, yaz))
        if shutil.which("catmandu"):
            catmandu(records, work, bare)
        show("first load", *in_turns(times, first_load, yaz), "yaz")
        sites[-1].show_size(unpacked.stat().st_size)
        for case, command in [("search index", ["search", "--rebuild"]), ("Solr export", ["export", "--format", "solr"])]:
            line = [arguments.binary, *command, "--site", sites[-1].folder]
            show(case, *in_turns(times, lambda: timed(line, stdout=subprocess.DEVNULL), yaz), "yaz")
        show("no_harvest, every record changing", *in_turns(times, renormalize, yaz), "yaz")
        show(f"{CHANGED_RECORDS:,} changed records", median(times, lambda: sites[-1].change_records(records)))

        with xml.open("wb") as file:
            subprocess.run(convert, stdout=file, stderr=subprocess.DEVNULL, check=True)
        show("first load as MARCXML", *in_turns(times, lambda: first_load([xml]), first_load), "ISO 2709")
        xml.unlink()
        if arguments.postgres:
            timings = in_turns(1, lambda: first_load(database=arguments.postgres), first_load)
            show("first load into PostgreSQL", *timings, "SQLite")


if __name__ == "__main__":
    main()
