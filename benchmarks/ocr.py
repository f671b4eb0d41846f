"""How many labelled values OCR finds in real scans, and at what CPU.

    python -m benchmarks.ocr FOLDER               # RapidOCR's models, as by default
    python -m benchmarks.ocr FOLDER --ocr eng     # Tesseract

FOLDER has `images/ID.jpg`, and `dev.jsonl` with each scan's `id`, its transcript as `text`, and its values as `gold`.
A value counts if it is in the transcript, and is found if it is in our text, apart from case and white space.
"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path

from extract.sources.documents import pictures
from extract.sources.reading import Ocr, ReadOptions, find_ocr


def found_values(values: dict[str, str], text: str) -> dict[str, str]:
    squeezed = "".join(text.casefold().split())
    return {name: value for name, value in values.items() if value and "".join(value.casefold().split()) in squeezed}


def labelled_scans(folder: Path) -> dict[str, tuple[Path, dict[str, str]]]:
    """Return, by id, each scan's file and those of its values that count."""
    paths = {path.stem: path for path in (folder / "images").iterdir()}
    lines = map(json.loads, (folder / "dev.jsonl").read_text(encoding="utf-8").splitlines())
    return {
        line["id"]: (paths[line["id"]], found_values(line["gold"], line["text"]))
        for line in lines
        if line["id"] in paths
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--ocr", metavar="LANGUAGES")
    arguments = parser.parse_args()
    options = ReadOptions(ocr=find_ocr(arguments.ocr) if arguments.ocr else Ocr())
    scans = labelled_scans(arguments.folder)
    wanted, found, with_unread, start = Counter[str](), Counter[str](), 0, time.process_time()
    for path, values in scans.values():
        document = pictures.read(path.read_bytes(), options)
        wanted.update(list(values))
        found.update(list(found_values(values, document.body.text)))
        with_unread += bool(document.unread)
    for name, count in wanted.items():
        print(f"{name:<10}{found[name]:>4} of {count}")
    print(f"{'all':<10}{found.total():>4} of {wanted.total()}, {found.total() / wanted.total():.0%}")
    print(f"{with_unread} of {len(scans)} scans have writing that was not read.")
    print(f"A scan takes {(time.process_time() - start) / len(scans):.1f} s of CPU.")


if __name__ == "__main__":
    main()
