#!/usr/bin/env python3
"""Times what holdings and items cost, on any MARC 21 files in UTF-8, to which it adds them.

benches/holdings.py FOLDER_OF_MARC [--times N]
"""

import argparse
import os
import pathlib
import tempfile
import time
from collections.abc import Iterable

import marc
from speed import CHANGED_RECORDS, Site, Timing, in_turns, show

Field = tuple[bytes, bytes]
HOLDINGS_LEADER = b"00000nx  a22000001i 4500"


def fields(record: bytes) -> list[Field]:
    return [(tag, record[start : end - 1]) for tag, start, end in marc.entries(record)]


def built(leader: bytes, contents: Iterable[Field]) -> bytes:
    directory, data = b"", b""
    for tag, content in contents:
        directory += b"%s%04d%05d" % (tag, len(content) + 1, len(data))
        data += content + marc.FIELD_END
    base = 24 + len(directory) + 1
    leader = b"%05d%s%05d%s" % (base + len(data) + 1, leader[5:12], base, leader[17:24])
    return leader + directory + marc.FIELD_END + data + marc.RECORD_END


def koha_item(number: int, copy: int) -> Field:
    """With dates and a private note, which are to be left out. Each copy has its own library."""
    text = f"  $00$10$40$70$9{number * 3 + copy}$aLIB{copy}$bLIB{copy}$cSHELF{number % 7}$d2015-03-26"
    text += f"$oTC{number} .R44$p39{number:09}{copy}$r2024-05-01$t{copy + 1}$xMended in 2019$yBK"
    return b"952", text.replace("$", "\x1f").encode()


def holdings_record(number: int, bib: bytes, location: str) -> bytes:
    texts = [("852", f"0 $bMAIN$c{location}$hTC{number}$i.R44")]
    texts += [("876", f"  $p39{number:09}{copy}$jAvailable$t{copy + 1}") for copy in range(3)]
    own = [(tag.encode(), text.replace("$", "\x1f").encode()) for tag, text in texts]
    return built(HOLDINGS_LEADER, [(b"001", b"h%d" % number), (b"004", bib), *own])


def serial(items: int) -> bytes:
    """In MarcEdit's notation, as ISO 2709 can't hold so many fields."""
    lines = ["=LDR  00000nas\\a2200000\\a\\4500", "=001  1", "=245  00$aDaily river report"]
    lines += [f"=952  \\\\$aMAIN$cPER$oTC1 no.{n // 2}$p{n}$hno.{n}$xBound$yPER" for n in range(items)]
    return "\n".join(lines).encode()


def settled(file: pathlib.Path, content: bytes) -> pathlib.Path:
    """A file written this instant would be waited for, in case it is still arriving."""
    file.write_bytes(content)
    os.utime(file, (time.time() - 60,) * 2)
    return file


def main() -> None:
    parser = argparse.ArgumentParser(description="Times what holdings and items cost.")
    parser.add_argument("folder", type=pathlib.Path, help="holds .mrc or .mrc.gz files")
    parser.add_argument("--binary", default=pathlib.Path(__file__).parents[1] / "target/release/bibpipe")
    parser.add_argument("--times", type=int, default=3, help="rounds of each case; the median counts")
    parser.add_argument("--serial", type=int, default=50_000, help="the long serial's items")
    parser.add_argument("--records", type=int, help="use only so many of the bibs")
    arguments = parser.parse_args()
    bibs = list(marc.read(sorted(arguments.folder.glob("*.mrc*"))))[: arguments.records]
    count, times = len(bibs), arguments.times
    ids = [dict(fields(bib))[b"001"] for bib in bibs]
    with tempfile.TemporaryDirectory() as folder:
        work = pathlib.Path(folder)
        sites: list[Site] = []

        def load(file: pathlib.Path, preset: str | None, added: int) -> Timing:
            site = Site(arguments.binary, work / "site", [file])
            if preset:
                pipe = site.folder / "pipes/a.yaml"
                pipe.write_text(f"{pipe.read_text()}\nholdings: {preset}")
            sites.append(site)
            return site.run("added", added)

        alone = settled(work / "alone.mrc", b"".join(bibs))
        with_items = (
            built(bib, fields(bib) + [koha_item(number, copy) for copy in range(3)])
            for number, bib in enumerate(bibs)
        )
        items = settled(work / "items.mrc", b"".join(with_items))
        timings = in_turns(times, lambda: load(items, "koha", count), lambda: load(alone, None, count))
        show(f"{count:,} bibs with {count * 3:,} items", *timings, "the bibs alone")

        pairs = (bib + holdings_record(number, ids[number], "stacks") for number, bib in enumerate(bibs))
        separate = settled(work / "separate.mrc", b"".join(pairs))
        show("the items in holdings records", load(separate, "marc21", count * 2), timings[1], "the bibs alone")
        site = sites[-1]

        def change(of_holdings: bool) -> Timing:
            site.changes += 1
            chosen = range(site.changes, count, max(1, (count - site.changes) // CHANGED_RECORDS))[:CHANGED_RECORDS]
            changed = [
                holdings_record(number, ids[number], f"annex{site.changes}") if of_holdings else marc.retitled(bibs[number])
                for number in chosen
            ]
            settled(site.folder / f"in/changes-{site.changes}.mrc", b"".join(changed))
            time.sleep(2)
            return site.run("updated", len(changed))

        timings = in_turns(times, lambda: change(True), lambda: change(False))
        show(f"{CHANGED_RECORDS:,} changed holdings", *timings, "changed bibs")

        short, long = (settled(work / f"{n}.mrk", serial(n)) for n in (arguments.serial // 10, arguments.serial))
        timings = in_turns(times, lambda: load(long, "koha", 1), lambda: load(short, "koha", 1))
        show(f"a serial of {arguments.serial:,} items", *timings, "a tenth of them")


if __name__ == "__main__":
    main()
