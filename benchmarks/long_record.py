"""What reading a long record in parts costs: against a scripted endpoint, or against a real server.

    python -m benchmarks.long_record
    python -m benchmarks.long_record --base-url http://127.0.0.1:8080/v1

The first is an order of 300 lines and 150,000 characters, at an endpoint that takes 16,000. The second is a letter
of about 10,500 tokens, for a llama.cpp that was started with -c 2048.
"""

import argparse
import random
import tempfile
from pathlib import Path

from tests.support.long_orders import SCHEMA, Reader, order_text, some_lines, stored_lines
from tests.support.project import Project
from tests.support.provider import Provider

LETTER = '''
class Letter(BaseModel):
    """Who wrote a letter, and from where."""

    name: str = Field(max_length=60)
    city: str = Field(max_length=60)
'''
NEWS = [
    "The harvest came in early this year, and the barns are full.",
    "It rained for most of the week, so the road to the mill was closed.",
    "We mended the fence along the river before the first frost.",
    "The market was quiet, though apples sold well enough.",
    "Our neighbour lent us a cart, which we returned on Sunday.",
    "The children have gone back to school and the house is still.",
]


def scripted_order(folder: Path) -> None:
    provider, chance = Provider(), random.Random(300)
    project, lines = Project(folder, provider.url), some_lines(chance, 300)
    provider.script = reader = Reader(16_000)
    project.schema(SCHEMA)
    project.records({"a": (text := order_text(lines, chance, 497))})
    summary = project.run()
    print(f"{len(text):,} characters, {len(reader.answered)} parts, {len(reader.refused)} refused requests.")
    print(f"Every line is stored, in order: {stored_lines(project) == lines}.")
    print(f"The parts are {sum(map(len, reader.answered)) / len(text):.2f} times the text,", end=" ")
    print(f"and {4 * summary['input_tokens'] / len(text):.2f} times with each request's prompt and schema.")


def real_letter(folder: Path, base_url: str) -> None:
    project, chance = Project(folder, base_url), random.Random(0)
    news = (" ".join(chance.choices(NEWS, k=6)) for _ in range(125))
    project.records(
        {"a": "\n\n".join(["From Maria Keller, who lives in Zurich.", *news, "Yours, Maria Keller, Zurich"])}
    )
    project.schema(LETTER)
    project.configure(model={"max_output_tokens": 80}, run={"concurrency": 1})
    print(project.cli("run", project.file).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--base-url", help="a real server")
    base_url = parser.parse_args().base_url
    with tempfile.TemporaryDirectory() as folder:
        if base_url:
            real_letter(Path(folder), base_url)
        else:
            scripted_order(Path(folder))


if __name__ == "__main__":
    main()
