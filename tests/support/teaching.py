"""A project whose scripted model answers with known labels, so that a model can learn from its rows."""

import json

from tests.support.deliveries import as_lines
from tests.support.needs import ROOT
from tests.support.project import Project
from tests.support.sheets import Sheet

LEARNED = "learned:own.model"
DELIVERY = (ROOT / "schemas/delivery.py").read_text(encoding="utf-8")


class Taught(Project):
    """Labels are in the gold format."""

    def __init__(self, folder, provider, schema=DELIVERY, database=None):
        super().__init__(folder, provider.url, database)
        self.schema(schema)
        self.model_file = folder / "own.model"
        self.labels, self.answers = [], {}
        provider.script = lambda seen: self.answers[seen.record.strip()] or {"no_match": True}

    def add(self, labels, *flags, exit_code=0):
        """Run, with these as new records."""
        self.labels += labels
        self.answers |= {each["text"].strip(): each["gold"] for each in labels}
        self.records({each["id"]: each["text"] for each in self.labels})
        return self.run(*flags, exit_code=exit_code)

    def learn(self, *flags, gold=None):
        flags += ("--gold", self.write("gold.jsonl", as_lines(gold))) if gold else ()
        return json.loads(self.cli("learn", self.file, "-o", self.model_file, "--json", *flags).stdout)

    def put_it_first(self):
        self.configure(fallback=[self.settings["model"]], model={"name": LEARNED, "base_url": None})

    def score(self, labels):
        """What `eval` makes of the learned model alone."""
        flags = "--gold", self.write("unseen.jsonl", as_lines(labels)), "--model", f"learned:{self.model_file}"
        return json.loads(self.cli("eval", self.file, *flags, "--json").stdout)

    def taken(self, labels):
        """Those whose row the learned model made."""
        models = self.column("_model")
        return [each for each in labels if models.get(each["id"]) == LEARNED]

    def most_doubtful(self, count):
        """The lines of the sheet, by id."""
        sheet = Sheet(self, f"doubtful-{count}.csv", "--doubtful", count)
        return {row["_id"].removeprefix("'"): row for row in sheet.rows}
