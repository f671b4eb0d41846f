"""A scripted model that divides records, and dividing with no database."""

import random
import re

from extract import Pipeline
from extract.kinds.goal import Dividing, dividing_brief
from extract.planning.dividing import Division
from extract.records import Input, Row
from extract.runner.model_chain import ModelChain
from extract.runner.trial import extract_all
from extract.schema.loaders import load_schema
from extract.stop_signal import StopSignal
from extract.tasks import Job
from extract.text import PAGE_BREAK
from tests.support.provider import order_in
from tests.support.seeing import no_worker_process
from tests.support.wire import error

_KINDS = {"Order": "orders", "Invoice": "invoices", "Credit": "credit_notes"}


def stack(*pages, id="a"):
    return Input(id, PAGE_BREAK.join(pages))


def packet(seed, pages=60):
    """A record of documents whose pages differ much in length, and those documents."""
    rng, texts, truth = random.Random(seed), [], []
    while len(texts) < pages:
        first, kind = rng.choice([("Invoice", "invoices"), ("Order", "orders"), ("Advert", "other")])
        length = min(rng.choice([1, 1, 2, 3, 11]), pages - len(texts))
        truth.append(Division(kind, len(texts) + 1, len(texts) + length))
        for word in [first, *["Continued"] * (length - 1)]:
            texts.append(f"{word} {seed}.{len(texts)}\n" + "lorem ipsum\n" * rng.choice([2, 20, 100, 300]) + "End")
    return stack(*texts, id=str(seed)), truth


def pages_shown(seen):
    """Each page's text by its number. It is empty unless the request is one to divide."""
    return {int(n): text for n, text in re.findall(r'<page n="(\d+)">\n(.*?)\n</page>', seen.record, re.DOTALL)}


def by_its_first_word(page):
    """A page with a line that starts with Order, Invoice or Credit begins one. One with Continued begins nothing."""
    found = re.search(f"^({'|'.join(_KINDS)}|Continued)", page, re.MULTILINE)
    return _KINDS.get(found[1]) if found else "other"


def divider(script=order_in, kind_begun=by_its_first_word, most_pages=None):
    """Return a script that divides, refuses more than `most_pages`, and leaves every other question to `script`.

    `kind_begun(text)` gives the kind of the document that a page begins, or None if it continues one. A kind that the
    model was not told of is "other", and so is a document whose first page it is not shown.
    """

    def answer(seen):
        if not (pages := pages_shown(seen)):
            return script(seen)
        if most_pages and len(pages) > most_pages:
            return error(400, "Your input exceeds the context window of this model.", code="context_length_exceeded")
        documents = []
        for number, text in pages.items():
            if (kind := kind_begun(text)) or number - 1 not in pages:
                documents.append({"kind": kind if f"\n- {kind}: " in seen.system else "other", "first_page": number})
            documents[-1]["last_page"] = number
        return {"documents": documents}

    return answer


def divided(project, *inputs, pages=None, kinds=("orders", "invoices")):
    """What the project's models make of dividing some inputs. Each kind has the project's schema."""
    pipeline = Pipeline.load(project.file)
    brief = dividing_brief(dict.fromkeys(kinds, load_schema(pipeline.schema_file)), pipeline.instructions)
    models = ModelChain(brief, pipeline.models, pipeline.run, StopSignal())
    with no_worker_process():
        return extract_all(models, [Job(Row(input.id, input), Dividing(brief, pages)) for input in inputs])
