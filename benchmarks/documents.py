"""CPU and memory for reading a folder of PDFs, and for the night after.

    python -m benchmarks.documents                    # typed invoices of one to five pages, each one different
    python -m benchmarks.documents --scans --files 10 # the same as scans
    python -m benchmarks.documents --folder FOLDER    # your own PDFs, each once

Each figure is a whole process with its workers. `extract run --limit 0` stores every text and sends no request.
"""

import argparse
import random
import shutil
import tempfile
from pathlib import Path
from statistics import median

import pypdfium2
from reportlab.pdfgen.canvas import Canvas

from benchmarks.harness import LEAD_SCHEMA, Measured, compiling_once, no_endpoint, run_extract

SCAN_DPI = 200


def write_invoice(path: Path, number: int) -> None:
    chance, canvas = random.Random(number), Canvas(str(path))
    for page in range(1 + number % 5):
        canvas.drawString(50, 790, f"Fernhill Lighting Ltd, invoice {number}, page {page + 1}")
        for line in range(35):
            qty, price = chance.randint(1, 40), chance.randint(100, 9_999) / 100
            canvas.drawString(50, 740 - 18 * line, f"Lamp holder, model {chance.randint(1000, 9999)}")
            for right, cell in ((360, f"{qty}"), (450, f"{price:.2f}"), (540, f"{qty * price:,.2f}")):
                canvas.drawRightString(right, 740 - 18 * line, cell)
        canvas.showPage()
    canvas.save()


def turn_into_a_scan(path: Path) -> None:
    first, *others = (page.render(SCAN_DPI / 72).to_pil() for page in pypdfium2.PdfDocument(path.read_bytes()))
    first.save(path, save_all=True, append_images=others, resolution=SCAN_DPI)


def two_nights(pipeline: Path, count: int) -> list[Measured]:
    for stored in pipeline.parent.glob("extract.db*"):
        stored.unlink()
    nights = [run_extract(pipeline, "--limit", 0) for _ in range(2)]
    assert [night.summary["pending"] for night in nights] == [count, count], nights
    return nights


def report(pipeline: Path, repeats: int) -> None:
    files = list(pipeline.parent.glob("in/*.pdf"))
    pages = sum(len(pypdfium2.PdfDocument(file.read_bytes())) for file in files)
    print(f"{len(files):,} PDFs, {pages:,} pages")
    rounds, cpu = [two_nights(pipeline, len(files)) for _ in range(repeats)], []
    for label, runs in zip(("first night", "next night"), zip(*rounds, strict=True), strict=True):
        used, seconds, peak = (
            median(getattr(run, name) for run in runs) for name in ("cpu_seconds", "seconds", "peak_mb")
        )
        print(f"  {label:<13}{used:6.2f} s CPU, {seconds:6.2f} s in all, {peak:4.0f} MB in the largest process")
        cpu.append(used)
    print(
        f"  A page takes {cpu[0] / pages * 1000:,.0f} ms of CPU, and the next night {cpu[1] / cpu[0]:.1%} of the first."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--files", type=int, nargs="+", default=[500, 2_000])
    parser.add_argument("--scans", action="store_true")
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, no_endpoint() as base_url, compiling_once():
        pipeline, inbox = Path(name, "pdfs.toml"), Path(name, "in")
        inbox.mkdir()
        pipeline.write_text(
            f"schema = '{LEAD_SCHEMA}'\nsource.path = 'in'\nmodel = {{ name = 'unused', base_url = '{base_url}' }}\n"
        )
        if options.folder:
            for file in options.folder.glob("*.pdf"):
                shutil.copy(file, inbox)
            report(pipeline, options.repeats)
            return
        for count in sorted(options.files):
            for number in range(len(list(inbox.iterdir())), count):
                write_invoice(path := inbox / f"{number:06d}.pdf", number)
                if options.scans:
                    turn_into_a_scan(path)
            report(pipeline, options.repeats)


if __name__ == "__main__":
    main()
