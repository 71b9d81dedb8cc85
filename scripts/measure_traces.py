#!/usr/bin/env python3
"""Times the reading of a large .NET trace, made of the blocks of a real one, beside a checksum of it."""

import argparse
import gzip
import struct
import tempfile
from pathlib import Path

from programs import ROOT, TARGET, cost_of, median_cost, positive, print_table

REAL_TRACE = ROOT / "crates/stepwatch-events/tests/streams/fixtures/background.nettrace.gz"
END_OF_OBJECT, END_OF_FILE = b"\x06", b"\x01"
# Each object starts with three tags and two versions, and then has its type's name.
BEFORE_NAME = 11


def split(trace: bytes) -> tuple[bytes, list[tuple[bytes, bytes]]]:
    """All before the first block, and each block's head and content."""
    start = at = trace.index(b"MetadataBlock") - 4 - BEFORE_NAME
    blocks = []
    while trace[at : at + 1] != END_OF_FILE:
        [name_length] = struct.unpack_from("<I", trace, at + BEFORE_NAME)
        head_end = at + BEFORE_NAME + 4 + name_length + 1 + 4
        [size] = struct.unpack_from("<I", trace, head_end - 4)
        content = head_end + -head_end % 4
        blocks.append((trace[at:head_end], trace[content : content + size]))
        at = content + size + 1
    return trace[:start], blocks


def write_trace(path: Path, size: int) -> None:
    start, blocks = split(gzip.decompress(REAL_TRACE.read_bytes()))
    with path.open("wb") as file:
        file.write(start)
        while file.tell() < size:
            for head, content in blocks:
                file.write(head + bytes(-(file.tell() + len(head)) % 4) + content + END_OF_OBJECT)
            blocks = [(head, content) for head, content in blocks if b"MetadataBlock" not in head]
        file.write(END_OF_FILE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mebibytes", type=positive, default=1024)
    parser.add_argument(
        "--reader", type=Path, default=TARGET / "release/examples/stream", help="that example"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        trace, rows = Path(folder, "large.nettrace"), []
        write_trace(trace, arguments.mebibytes << 20)
        for name, program in [("stepwatch", arguments.reader.resolve()), ("sha256sum", "sha256sum")]:
            cost = median_cost([cost_of([program, trace], Path(folder)) for _ in range(3)])
            rows.append(
                {"program": name, "CPU s": f"{cost.cpu_seconds:.2f}", "peak MiB": f"{cost.peak_bytes >> 20}"}
            )
    print_table(f"A trace of {arguments.mebibytes} MiB", rows)


if __name__ == "__main__":
    main()
