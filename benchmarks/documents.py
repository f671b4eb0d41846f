"""CPU and memory for reading a folder of PDFs, against the bare PDF library, and for the night after.

    python -m benchmarks.documents                    # made-up invoices of one to five pages
    python -m benchmarks.documents --like FOLDER      # copies of your own PDFs

Each figure is a whole process with its workers. `extract run --limit 0` stores every text and sends no request.
"""

import argparse
import random
import shutil
import sys
import tempfile
from itertools import cycle
from pathlib import Path
from statistics import median

from benchmarks.harness import LEAD_SCHEMA, Measured, measure, no_endpoint, run_extract

BARE = """
import pathlib, sys, liteparse
parser = liteparse.LiteParse(ocr_enabled=False, quiet=True)
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    assert parser.parse(path).text
"""


def write_invoices(folder: Path) -> None:
    from reportlab.pdfgen.canvas import Canvas

    chance = random.Random(0)
    for number in range(20):
        canvas = Canvas(str(folder / f"{number}.pdf"))
        for page in range(1 + number % 5):
            canvas.drawString(50, 790, f"Fernhill Lighting Ltd, invoice {number}, page {page + 1}")
            for line in range(35):
                qty, price = chance.randint(1, 40), chance.randint(100, 9_999) / 100
                canvas.drawString(50, 740 - 18 * line, f"Lamp holder, model {chance.randint(1000, 9999)}")
                for right, cell in ((360, f"{qty}"), (450, f"{price:.2f}"), (540, f"{qty * price:,.2f}")):
                    canvas.drawRightString(right, 740 - 18 * line, cell)
            canvas.showPage()
        canvas.save()


def one_round(folder: Path, count: int) -> list[Measured]:
    for stored in folder.glob("extract.db*"):
        stored.unlink()
    bare = measure(sys.executable, "-c", BARE, folder / "in")
    nights = [run_extract(folder / "pdfs.toml", "--limit", 0) for _ in range(2)]
    assert [night.summary["pending"] for night in nights] == [count, count], nights
    return [bare, *nights]


def report(count: int, rounds: list[list[Measured]]) -> None:
    print(f"{count:,} PDFs")
    for label, runs in zip(("bare library", "first night", "next night"), zip(*rounds, strict=True), strict=True):
        cpu, seconds, peak = (
            median(getattr(run, name) for run in runs) for name in ("cpu_seconds", "seconds", "peak_mb")
        )
        print(f"  {label:<13}{cpu:6.2f} s CPU, {seconds:6.2f} s in all, {peak:4.0f} MB in the largest process")
    first, second = (
        median(each[index].cpu_seconds / each[index - 1].cpu_seconds for each in rounds) for index in (1, 2)
    )
    print(f"  The first night takes {first:.2f} times the library's CPU, and the next {second:.1%} of the first's.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--files", type=int, nargs="+", default=[500, 2_000])
    parser.add_argument("--like", type=Path, metavar="FOLDER")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, no_endpoint() as base_url:
        folder = Path(name)
        (folder / "in").mkdir()
        (folder / "pdfs.toml").write_text(
            f"schema = '{LEAD_SCHEMA}'\nsource.path = 'in'\nmodel = {{ name = 'unused', base_url = '{base_url}' }}\n"
        )
        if not options.like:
            write_invoices(folder)
        originals = sorted((options.like or folder).glob("*.pdf"))
        for count in sorted(options.files):
            for number, original in zip(range(count), cycle(originals)):
                shutil.copy(original, folder / f"in/{number:06d}.pdf")
            report(count, [one_round(folder, count) for _ in range(options.repeats)])


if __name__ == "__main__":
    main()
