"""Just enough ISO 2709 to make the benchmarks' inputs."""

import collections
import gzip
import pathlib
import random
import re
import string
from collections.abc import Iterable, Iterator

FIELD_END, RECORD_END = b"\x1e", b"\x1d"
NAMED = re.compile(rb"1[0-3].|24.|490|7[0-3].|7[67].|78.|8[0-3].")
NUMBERED = re.compile(rb"01[09]|02[2478]|035|08[68]|776")
WORD = re.compile(rb"(?<![\x1f])[A-Za-z]{4,}|(?<=\x1f[a-z])[A-Za-z]{4,}")
NUMBER = re.compile(rb"\d{4,}")
ISBN = re.compile(rb"\x1fa(97[89]\d{10}|\d{9}[\dX])")
# Words this common stay as they are, so that "Annual report" grows with the catalog.
COMMON_WORDS = 300


def read(paths: Iterable[pathlib.Path]) -> Iterator[bytes]:
    for path in paths:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            yield from (record + RECORD_END for record in file.read().split(RECORD_END)[:-1])


def entries(record: bytes) -> Iterator[tuple[bytes, int, int]]:
    """Each field's tag, start and end."""
    base = int(record[12:17])
    for at in range(24, base - 1, 12):
        start = base + int(record[at + 7 : at + 12])
        yield record[at : at + 3], start, start + int(record[at + 3 : at + 7])


def edited(record, tag, edit):
    """The record with `edit` applied to the content of each field that has this tag."""
    directory, data = b"", b""
    for found, start, end in entries(record):
        field = edit(record[start : end - 1]) + FIELD_END if found == tag else record[start:end]
        directory += b"%s%04d%05d" % (found, len(field), len(data))
        data += field
    base = 24 + len(directory) + 1
    leader = b"%05d%s%05d%s" % (base + len(data) + 1, record[5:12], base, record[17:24])
    return leader + directory + FIELD_END + data + RECORD_END


def retitled(record: bytes) -> bytes:
    return edited(record, b"245", lambda field: field.replace(b"\x1fa", b"\x1faRevised ", 1))


def with_check_digit(isbn):
    digits = [digit - 48 for digit in isbn[:-1]]
    if len(isbn) == 13:
        check = -sum(digit * (3 if at % 2 else 1) for at, digit in enumerate(digits)) % 10
    else:
        check = -sum(digit * (10 - at) for at, digit in enumerate(digits)) % 11
    return isbn[:-1] + b"0123456789X"[check : check + 1]


def cipher(seed):
    """Swaps letters among themselves, and digits but 0, so that equal values stay equal."""
    shuffle = random.Random(seed).sample
    letters, digits = "".join(shuffle(string.ascii_lowercase, 26)), "".join(shuffle("123456789", 9))
    plain = string.ascii_letters + "123456789"
    return bytes.maketrans(plain.encode(), (letters + letters.upper() + digits).encode())


def multiplied(records: list[bytes], copies: int) -> Iterator[bytes]:
    """Yields each copy of the records as one file's bytes.

    Within a copy, duplicates and editions are related as in the input. Between copies the ids,
    standard numbers, and all but the common words of titles and names differ.
    """
    records = [edited(record, b"001", lambda number: b"###" + number) for record in records]
    titles = (r[start:end] for r in records for tag, start, end in entries(r) if tag == b"245")
    counts = collections.Counter(word.lower() for title in titles for word in WORD.findall(title))
    common = {word for word, _ in counts.most_common(COMMON_WORDS)}
    whole, start = b"".join(records), 0
    mask, ids, isbns = bytearray(len(whole)), [], []
    for record in records:
        id_at, spans, own_isbns = plan(record, common)
        ids.append(start + id_at)
        isbns += [slice(start + span.start, start + span.stop) for span in own_isbns]
        for span in spans:
            mask[start + span.start : start + span.stop] = b"\xff" * (span.stop - span.start)
        start += len(record)
    # As large numbers, whole files are combined far sooner than span by span.
    varying = int.from_bytes(mask)
    staying = int.from_bytes(whole) & ~varying
    for copy in range(copies):
        table = cipher(copy)
        file = bytearray((int.from_bytes(whole.translate(table)) & varying | staying).to_bytes(len(whole)))
        for at in ids:
            file[at : at + 3] = b"%03d" % copy
        for span in isbns:
            file[span] = with_check_digit(whole[span][:-10] + whole[span][-10:].translate(table))
        yield file


def plan(record, common):
    """Where a record's id starts, and the spans of its words and numbers, and of its ISBNs."""
    spans, isbns = [], []
    for tag, start, end in entries(record):
        if NAMED.fullmatch(tag):
            words = WORD.finditer(record, start, end)
            spans += [slice(*word.span()) for word in words if word[0].lower() not in common]
        if NUMBERED.fullmatch(tag):
            spans += [slice(*number.span()) for number in NUMBER.finditer(record, start, end)]
        if tag == b"020":
            isbns += [slice(*isbn.span(1)) for isbn in ISBN.finditer(record, start, end)]
    return record.index(b"###"), spans, isbns
