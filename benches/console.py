#!/usr/bin/env python3
"""Times the console's pages and searches, idle and then with runs in progress.

    benches/console.py FOLDER_OF_MARC [--binary PATH] [--rounds N]

The files are dealt out to up to ten pipes. The runs renormalize them over and over, each time under
a changed rule, so that every record is stored and indexed again.
"""

import argparse
import collections
import http.client
import json
import math
import pathlib
import random
import re
import shutil
import subprocess
import tempfile
import threading
import time
import urllib.parse

from service import serving

MOST_PIPES = 10


class Site:
    def __init__(self, binary, folder, files):
        self.binary, self.folder = binary, folder
        self.pipes = [f"p{number}" for number in range(min(MOST_PIPES, len(files)))]
        for name in ["pipes", "normalization-rules", *self.pipes]:
            (folder / name).mkdir()
        for number, file in enumerate(files):
            shutil.copy2(file, folder / self.pipes[number % len(self.pipes)])
        for pipe in self.pipes:
            harvest = f"harvest: {{method: copy, directory: {pipe}}}"
            settings = f"{harvest}\nnormalization: local\nenrichment: standard"
            (folder / f"pipes/{pipe}.yaml").write_text(settings)
        self.change_rule(0)
        self.bibpipe("run", "--all")
        self.bibpipe("search", "--rebuild")

    def command(self, *arguments):
        return [self.binary, *arguments, "--site", self.folder]

    def bibpipe(self, *arguments):
        return subprocess.run(self.command(*arguments), check=True, capture_output=True).stdout

    def change_rule(self, version):
        draft = self.folder / "draft"
        draft.write_text(f"extends: marc21\nfields:\n  display.lds01: {{value: v{version}}}")
        draft.replace(self.folder / "normalization-rules/local.yaml")

    def titles(self):
        """How many records are live, and the id, group, work and title of some of them."""
        records = []
        with subprocess.Popen(self.command("export"), stdout=subprocess.PIPE) as export:
            for count, line in enumerate(export.stdout, 1):
                if count % 20 == 1:
                    record = json.loads(line)
                    title = record.pop("pnx").get("display", {}).get("title", ["a"])[0]
                    records.append({**record, "words": re.findall(r"\w+", title) or ["a"]})
        return count, records


class Console:
    def __init__(self, address):
        self.connection = http.client.HTTPConnection(address)

    def ask(self, path, form=None):
        body = form and urllib.parse.urlencode(form)
        self.connection.request("POST" if form else "GET", path, body)
        response = self.connection.getresponse()
        page = response.read().decode()
        if response.status >= 400:
            raise SystemExit(f"{path} gave {response.status}")
        return response.getheader("location") or page

    def is_running(self):
        return ">Running<" in self.ask("/")


def requests(pipes, records, chance):
    """One request of each kind, about records chosen at random."""
    a, b = chance.sample(records, 2)
    merged = chance.choice([record for record in records if record["dedup_id"]] or records)
    pipe, words = chance.choice(pipes), a["words"]

    def at(path, **query):
        return f"{path}?{urllib.parse.urlencode(query)}"

    return {
        "pipes": "/",
        "a pipe": f"/pipes/{pipe}",
        "a run": f"/runs/{chance.randint(1, len(pipes))}",
        "failed records": f"/pipes/{pipe}/failed",
        "edit a pipe": f"/pipes/{pipe}/edit",
        "sources": "/sources",
        "a source's records": at(f"/sources/{pipe}", show=chance.choice(["live", "deleted"])),
        "a record": at("/record", id=a["id"]),
        "a group": at("/record", id=merged["dedup_id"] or merged["id"]),
        "a work": at("/record", id=a["work_id"] or a["id"]),
        "explain": at("/explain", a=a["id"], b=b["id"]),
        "review queue": at("/review", source=a["source"]),
        "try rules": at("/rules", pipe=a["source"], id=a["id"]),
        "search: everything": "/catalog",
        "search: a word": at("/catalog", q=chance.choice(words)),
        "search: three words": at("/catalog", q=" ".join(words[:3])),
        "search: a phrase": at("/catalog", q='"' + " ".join(words[:4]) + '"'),
        "search: with a facet": at("/catalog", q=chance.choice(words), source=a["source"]),
    }


def measure(console, pipes, records, rounds, counts=lambda: True):
    """Milliseconds by kind of request. A round is kept only if `counts` holds before and after."""
    times, chance = collections.defaultdict(list), random.Random(1)
    while len(times["pipes"]) < rounds:
        before, taken = counts(), {}
        for kind, path in requests(pipes, records, chance).items():
            start = time.perf_counter()
            console.ask(path)
            taken[kind] = (time.perf_counter() - start) * 1000
        if before and counts():
            for kind, milliseconds in taken.items():
                times[kind].append(milliseconds)
    return {**times, "all": sum(times.values(), [])}


def keep_running(site, console, done):
    token = re.search(r'name="token" value="(.*?)"', console.ask("/define"))[1]
    form, version = {"token": token, "type": "no_harvest"}, 0
    while not done.is_set():
        version += 1
        site.change_rule(version)
        for run in [console.ask(f"/pipes/{pipe}/run", form) for pipe in site.pipes]:
            while re.search('data-announce="(Queued|Running)', console.ask(run)):
                time.sleep(0.2)


def percentile(times, share):
    return sorted(times)[math.ceil(len(times) * share) - 1]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("--binary", default="target/release/bibpipe", type=pathlib.Path)
    parser.add_argument("--rounds", default=100, type=int)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        folder = pathlib.Path(folder)
        site = Site(arguments.binary.resolve(), folder, sorted(arguments.folder.glob("*.mrc*")))
        count, records = site.titles()
        with serving(arguments.binary.resolve(), folder) as address:
            console, asked = Console(address), (site.pipes, records, arguments.rounds)
            idle = measure(console, *asked)
            done = threading.Event()
            runner = threading.Thread(target=keep_running, args=(site, Console(address), done))
            runner.start()
            busy = measure(console, *asked, console.is_running)
            done.set()
            runner.join()
            print(f"{count} records in {len(site.pipes)} pipes; {arguments.rounds} requests of each kind")
            print(f"{'milliseconds':22}{'idle p50':>10}{'p95':>8}{'running p50':>14}{'p95':>8}")
            for kind in idle:
                figures = [percentile(t[kind], share) for t in (idle, busy) for share in (0.5, 0.95)]
                print("{:22}{:10.1f}{:8.1f}{:14.1f}{:8.1f}".format(kind, *figures))


if __name__ == "__main__":
    main()
