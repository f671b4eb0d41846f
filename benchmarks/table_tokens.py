"""The tokens that the real invoices and the long lists take, in each form that a table could be written in.

python -m benchmarks.table_tokens [--old-release FOLDER] [TOKENIZER]...

A tokenizer is a model's name on Hugging Face, or a file of tiktoken's ranks, such as Llama 3's `tokenizer.model`.
FOLDER is a checkout of release 2.0, whose padded text is then counted too. It needs that release's packages.
"""

import argparse
import base64
import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pypdfium2
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from extract.sources.documents.layout import Tables, laid_out
from extract.sources.documents.pdf.glyphs import pieces_of
from extract.text import PAGE_BREAK, table_row
from tests.support.needs import public_data

FORMS: dict[str, Callable[[list[str]], str]] = {
    "tabs": "\t".join,
    "bare bars": "|".join,
    "| spaced | bars |": table_row,
}
# How Llama 3 and GPT-4 cut a text into words, before they look for tokens.
WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}|"
    r" ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
READ_WITH_2_0 = """
import json, sys
from extract.sources.documents.pdf import ReadOptions, read
print(json.dumps([read(open(path, "rb").read(), ReadOptions()).body for path in sys.argv[1:]]))
"""


def counter(name: str) -> Callable[[str], int]:
    if not Path(name).is_file():
        tokenizer = Tokenizer.from_file(hf_hub_download(name, "tokenizer.json")).compile()
        return lambda text: len(tokenizer.encode(text).ids)
    import tiktoken

    ranks = {base64.b64decode(token): int(rank) for token, rank in map(str.split, Path(name).read_text().splitlines())}
    encoding = tiktoken.Encoding(name, pat_str=WORDS, mergeable_ranks=ranks, special_tokens={})
    return lambda text: len(encoding.encode(text))


def typed_text(path: Path) -> str:
    """Return a PDF's own text, with no OCR, so that each form has the same words."""
    tables = Tables()
    pages = (laid_out(pieces_of(page), *page.get_size(), tables=tables) for page in pypdfium2.PdfDocument(path))
    return PAGE_BREAK.join(page.text for page in pages)


def in_form(text: str, row: Callable[[list[str]], str]) -> str:
    return "\n".join(row(line.split("\t")) if "\t" in line else line for line in text.split("\n"))


def padded_texts(release: Path, paths: list[Path]) -> list[str]:
    command = [sys.executable, "-c", READ_WITH_2_0, *map(str, paths)]
    return json.loads(subprocess.run(command, cwd=release, check=True, stdout=subprocess.PIPE).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--old-release", type=Path)
    parser.add_argument(
        "tokenizers", nargs="*", default=["HuggingFaceTB/SmolLM2-135M-Instruct", "openai-community/gpt2"]
    )
    arguments = parser.parse_args()
    counters = {"characters": len} | {name: counter(name) for name in arguments.tokenizers}
    for folder in ("invoices", "long-lists"):
        paths = sorted(public_data(folder).resolve().glob("*.pdf"))
        texts = list(map(typed_text, paths))
        forms = {"2.0's padding": padded_texts(arguments.old_release, paths)} if arguments.old_release else {}
        forms |= {name: [in_form(text, row) for text in texts] for name, row in FORMS.items()}
        for form, written in forms.items():
            counts = "; ".join(f"{sum(map(count, written)):,} {name}" for name, count in counters.items())
            print(f"{folder}, {form}: {counts}")


if __name__ == "__main__":
    main()
