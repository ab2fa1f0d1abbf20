#!/usr/bin/env python3
"""Types known titles as patrons do, and reports how often each is found, and how fast.

    benches/search.py BINARY KNOWN.mrc.gz [--others FOLDER_OF_MARC] [--records N] [--titles N]

The titles are drawn from the records of KNOWN that name a person. The others fill the catalog up to
--records. A search is a hit if the record's work is among the first three. Each is timed as one call
of /api/search for a page of 20 works with their facets, fallbacks included.
"""

import argparse
import collections
import dataclasses
import gzip
import http.client
import itertools
import json
import math
import pathlib
import random
import re
import string
import subprocess
import tempfile
import time
import unicodedata
import urllib.parse
from collections.abc import Callable, Iterator
from typing import Any

from service import serving

RECORD_END = b"\x1d"
# Nobody types all of a very long title.
MOST_TITLE_WORDS = 12
FIRST = 3


@dataclasses.dataclass
class Known:
    work: str
    title: str
    full_title: str
    surname: str
    forename: str
    place: str
    publisher: str
    year: str


def title_and_surname(known: Known, chance: random.Random) -> str:
    return f"{known.title} {known.surname}"


def with_by(known: Known, chance: random.Random) -> str:
    name = chance.choice([known.surname, f"{known.forename} {known.surname}"])
    return f"{known.title} by {name}"


def with_one_slip(known: Known, chance: random.Random) -> str:
    """A letter of a word is dropped, added, changed, or swapped with the next."""
    text = title_and_surname(known, chance)
    words = list(re.finditer(r"[^\W\d]{4,}", text)) or list(re.finditer(r"\S\S+", text))
    word = chance.choice(words)
    at = chance.randrange(word.start(), word.end() - 1)
    first, second = text[at], text[at + 1]
    letter = chance.choice(string.ascii_lowercase.replace(first.lower(), ""))
    slips = [second, first + letter + second, letter + second, second + first]
    return text[:at] + chance.choice([s for s in slips if s != first + second]) + text[at + 2 :]


def as_citation(known: Known, chance: random.Random) -> str:
    """In the style of APA, MLA or Chicago."""
    initials = " ".join(f"{name[0]}." for name in known.forename.split())
    author, title = f"{known.surname}, {known.forename}", known.full_title
    return chance.choice(
        [
            f"{known.surname}, {initials} ({known.year or 'n.d.'}). {title}. {known.publisher}.",
            f"{author}. {title}. {known.publisher}, {known.year}. Print.",
            f"{author}. {known.year}. {title}. {known.place}: {known.publisher}.",
        ]
    )


def run_together_or_inflected(known: Known, chance: random.Random) -> str:
    words = known.title.split()
    pairs = [at for at in range(len(words) - 1) if (words[at] + words[at + 1]).isalpha()]
    if pairs and chance.random() < 0.5:
        at = chance.choice(pairs)
        words[at : at + 2] = [words[at] + words[at + 1]]
    else:
        long = [at for at, word in enumerate(words) if word.isalpha() and len(word) > 3]
        at = chance.choice(long or range(len(words)))
        words[at] = inflected(words[at])
    return " ".join([*words, known.surname])


def inflected(word: str) -> str:
    """The plural for a singular and the reverse, by the rules of English."""
    for ending, other in [("ies", "y"), ("ss", "sses"), ("s", ""), ("ry", "ries"), ("ty", "ties")]:
        if word.endswith(ending):
            return word.removesuffix(ending) + other
    return word + "s"


WAYS: dict[str, Callable[[Known, random.Random], str]] = {
    "title and surname": title_and_surname,
    'with "by"': with_by,
    "with one slip": with_one_slip,
    "as a citation": as_citation,
    "run together or inflected": run_together_or_inflected,
}


def read(paths: list[pathlib.Path]) -> Iterator[bytes]:
    for path in paths:
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        yield from (record + RECORD_END for record in data.split(RECORD_END)[:-1])


def load(bibpipe: list[str], site: pathlib.Path, sources: dict[str, list[bytes]]) -> None:
    (site / "pipes").mkdir()
    for name, records in sources.items():
        if records:
            (site / name).mkdir()
            (site / name / "records.mrc").write_bytes(b"".join(records))
            harvest = f"harvest: {{method: copy, directory: {name}, settle: 0s}}"
            (site / f"pipes/{name}.yaml").write_text(f"{harvest}\nnormalization: marc21")
    subprocess.run([*bibpipe, "run", "--all"], check=True, capture_output=True)
    start = time.perf_counter()
    subprocess.run([*bibpipe, "search", "--rebuild"], check=True, capture_output=True)
    count = sum(len(records) for records in sources.values())
    print(f"{count} records, indexed in {time.perf_counter() - start:.1f} s")


def known_title(record: dict[str, Any]) -> Known:
    def first(section: str, field: str) -> str:
        return unicodedata.normalize("NFC", record["pnx"].get(section, {}).get(field, [""])[0])

    title = first("display", "title")
    return Known(
        work=record["work_id"],
        title=" ".join(re.split(" [:;=] ", title)[0].split()[:MOST_TITLE_WORDS]),
        full_title=" ".join(title.replace(" : ", ": ").split()[: 3 * MOST_TITLE_WORDS]),
        surname=first("addata", "aulast"),
        forename=first("addata", "aufirst"),
        place=first("addata", "cop"),
        publisher=first("addata", "pub"),
        year=first("sort", "creationdate"),
    )


def known_titles(bibpipe: list[str]) -> list[Known]:
    export = subprocess.check_output([*bibpipe, "export", "--source", "known"])
    records = sorted(map(json.loads, export.splitlines()), key=lambda record: record["id"])
    return [known for known in map(known_title, records) if known.title and known.surname]


def measure(api: http.client.HTTPConnection, titles: list[Known], seed: int, verbose: bool) -> None:
    times: dict[str, list[float]] = collections.defaultdict(list)
    hits, chance = collections.Counter[str](), random.Random(seed)
    for known, (way, typed) in itertools.product(titles, WAYS.items()):
        words = typed(known, chance)
        query = urllib.parse.urlencode({"q": words, "limit": 20, "facets": "true"})
        start = time.perf_counter()
        api.request("GET", f"/api/search?{query}")
        found = json.load(api.getresponse())
        milliseconds = (time.perf_counter() - start) * 1000
        if "error" in found:
            raise SystemExit(f"{words}: {found['error']}")
        is_hit = known.work in [work["work_id"] for work in found["works"][:FIRST]]
        if verbose and not is_hit:
            print(f"missed, with {found['total']} found by {found['fallback']}: {words}")
        for row in (way, "all"):
            times[row].append(milliseconds)
            hits[row] += is_hit
    print(f"{f'{len(titles)} titles':28}{'first three':>12}{'p50 ms':>9}{'p95 ms':>9}")
    for row in [*WAYS, "all"]:
        taken = sorted(times[row])
        p50, p95 = (taken[math.ceil(len(taken) * share) - 1] for share in (0.5, 0.95))
        print(f"{row:28}{hits[row] / len(taken):12.1%}{p50:9.1f}{p95:9.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("binary", type=pathlib.Path)
    parser.add_argument("known", type=pathlib.Path)
    parser.add_argument("--others", type=pathlib.Path)
    parser.add_argument("--records", default=100_000, type=int)
    parser.add_argument("--titles", default=500, type=int)
    parser.add_argument("--seed", default=1, type=int)
    parser.add_argument("--verbose", action="store_true", help="list the searches that missed")
    arguments = parser.parse_args()
    files = sorted(arguments.others.glob("*.mrc*")) if arguments.others else []
    known = list(itertools.islice(read([arguments.known]), arguments.records))
    others = list(itertools.islice(read(files), arguments.records - len(known)))
    with tempfile.TemporaryDirectory() as folder:
        site = pathlib.Path(folder)
        bibpipe = [str(arguments.binary.resolve()), "--site", folder]
        load(bibpipe, site, {"known": known, "others": others})
        titles = random.Random(arguments.seed).sample(known_titles(bibpipe), arguments.titles)
        with serving(arguments.binary.resolve(), site) as address:
            measure(http.client.HTTPConnection(address), titles, arguments.seed, arguments.verbose)


if __name__ == "__main__":
    main()
