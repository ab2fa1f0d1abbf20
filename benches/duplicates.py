#!/usr/bin/env python3
"""Times a first load with and without `duplicates`, and the index that the next delivery builds.

    benches/duplicates.py FOLDER_OF_MARC [--match-on "oclc, isbn"]
"""

import argparse
import os
import pathlib
import tempfile
import time

import marc
from speed import Site, show

CHANGED_RECORDS = 10


def load(binary, folder, files, settings):
    """Times the first load, and then a delivery of a few changed records."""
    site = Site(binary, folder, files)
    harvest = "harvest: {method: copy, directory: in, settle: 0s}"
    site.write("pipes/a.yaml", f"{harvest}\nnormalization: local\n{settings}")
    first = site.bibpipe("run", "a")
    records = list(marc.read(files[:1]))[:CHANGED_RECORDS]
    (folder / "in/changes.mrc").write_bytes(b"".join(map(marc.retitled, records)))
    os.utime(folder / "in/changes.mrc", (time.time() - 60,) * 2)
    return first, site.run("read", len(records))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=pathlib.Path, help="holds .mrc or .mrc.gz files")
    parser.add_argument("--binary", default=pathlib.Path(__file__).parents[1] / "target/release/bibpipe")
    parser.add_argument("--times", type=int, default=5, help="runs of each case; the median counts")
    parser.add_argument("--match-on", default="oclc, lccn, isbn, issn, system_number")
    arguments = parser.parse_args()
    files = sorted(arguments.folder.glob("*.mrc*"))
    cases = ["", f"duplicates: {{match_on: [{arguments.match_on}]}}"]
    with tempfile.TemporaryDirectory() as work:
        folder = pathlib.Path(work) / "site"
        # In turns, so that whatever else the machine does falls on both.
        rounds = [[load(arguments.binary, folder, files, case) for case in cases] for _ in range(arguments.times)]

    def median(case, step):
        timings = sorted((each[case][step] for each in rounds), key=lambda timing: timing.seconds)
        return timings[len(timings) // 2]

    plain = show("first load", median(0, 0))
    checked = show("first load, with duplicates", median(1, 0), plain, "without")
    plain_next = show("next delivery", median(0, 1))
    indexing = show("next delivery, building the index", median(1, 1))
    counts = checked.report["counts"]
    print(", ".join(f"{counts[name]:,} {name}" for name in ["read", "added", "skipped", "failed"]))
    for unit in ["seconds", "cpu_seconds"]:
        base, load_cost = getattr(plain, unit), getattr(checked, unit)
        index_cost = getattr(indexing, unit) - getattr(plain_next, unit)
        # A record that is kept out is not normalized or stored, which would flatter the check.
        scaled = load_cost * plain.report["counts"]["added"] / counts["added"]
        print(
            f"{unit:12} the check {load_cost / base - 1:+.1%}, for each record added"
            f" {scaled / base - 1:+.1%}; the index {index_cost / base:+.1%} of a first load"
        )


if __name__ == "__main__":
    main()
