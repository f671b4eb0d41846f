"""The requests and tokens that each way of lowering the bill takes, on labelled messages.

    python -m benchmarks.savings messages.jsonl

The file is in the gold format, with one field, `intent`. The scripted endpoint answers with those labels, and counts
a token for every four characters of a request's body and of an answer.
"""

import argparse
import json
import tempfile
from contextlib import closing
from pathlib import Path

from tests.support.project import Project
from tests.support.provider import Provider
from tests.support.tickets import fields_of, order_with
from tests.support.wire import Says, Seen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("messages", type=Path)
    parser.add_argument("--records", type=int, default=2_000)
    options = parser.parse_args()
    lines = list(map(json.loads, options.messages.read_text(encoding="utf-8").splitlines()))
    intents = {each["text"]: each["gold"]["intent"] for each in lines}
    messages = list(intents)[: options.records]
    choices = f"Literal{sorted(set(intents.values()))}"

    def answer(seen: Seen, text: str) -> dict:
        return {name: "?" in text if name == "is_question" else intents[text] for name in fields_of(seen)}

    def script(seen: Seen) -> Says:
        records = [{"key": key, "answer": answer(seen, text)} for key, text in seen.shared.items()]
        said = json.dumps({"records": records} if records else answer(seen, seen.record))
        return Says(calls=[("Order", said)], output_tokens=len(said) // 4)

    with closing(Provider()) as provider, tempfile.TemporaryDirectory() as folder:
        provider.script = script
        project = Project(Path(folder), provider.url)

        def run(label: str, *flags: str) -> None:
            summary = project.run(*flags)
            provider.sent()
            figures = (summary[key] for key in ("requests", "input_tokens", "output_tokens", "stale"))
            print("{:<52}{:>6,} requests {:>10,} in {:>7,} out {:>6,} stale".format(label, *figures), flush=True)

        def first_run(label: str, table: str, texts: list[str], together: int = 1) -> None:
            project.schema(order_with(f"intent: {choices}"))
            project.configure(table=table, model={"records_per_request": together})
            project.records(dict(enumerate(texts)))
            run(label)

        first_run("Ten texts under 200 ids", "twins", messages[:10] * 20)
        for together in (1, 20):
            for flag in ("--refresh", "--fill"):
                first_run(f"First run, {together} to a request", f"{flag[2:]}{together}", messages, together)
                project.schema(order_with(f"intent: {choices}", "is_question: bool"))
                run(f"  A new field, with {flag}", flag)
        project.schema(order_with(f"topic: {choices}", "is_question: bool"))
        project.cli("schema", "rename", project.file, "intent", "topic")
        run("  A renamed field, then --refresh", "--refresh")


if __name__ == "__main__":
    main()
