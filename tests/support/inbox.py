"""A project with `[kinds]`, whose records are texts with page breaks, and a scripted model that reads them."""

import re

from extract import Pipeline
from extract.store.db import open_store
from extract.store.rows import stored_tables
from extract.text import PAGE_BREAK
from tests.support.dividing import divider, pages_shown
from tests.support.project import IMPORTS

INVOICE = '''
class Invoice(BaseModel):
    """An invoice from a vendor."""

    number: str
    vendor: str
    total: int
'''
CREDIT_NOTE = '''
class CreditNote(BaseModel):
    """A credit note."""

    number: str
    amount: int
'''
JUNK, MORE = "Our spring newsletter", "Continued from above"


def invoice(number, total=10, vendor="Acme"):
    return f"Invoice I-{number} from {vendor} for {total}"


def credit(number, amount=5):
    return f"Credit C-{number} for {amount}"


def packet(*pages):
    return PAGE_BREAK.join(pages)


def document_in(seen):
    """Answers a question about one document, or with `many` about a list of them."""
    if "CreditNote" in seen.system:
        found = [{"number": n, "amount": amount} for n, amount in re.findall(r"Credit (\S+) for (\S+)", seen.record)]
    else:
        lines = re.findall(r"Invoice (\S+) from (.+) for (\S+)", seen.record)
        found = [{"number": number, "vendor": vendor, "total": total} for number, vendor, total in lines]
    if any("items" in str(tool) for tool in seen.tools):
        return {"items": found}
    return found[0] if found else {"no_match": True}


class Inbox:
    """Turns a `Project` into one with the kinds `invoices` and `credit_notes`, or with those that are given."""

    def __init__(self, project, provider, kinds=("invoices", "credit_notes")):
        self.project, self.provider = project, provider
        project.write("invoices.py", IMPORTS + INVOICE)
        project.write("credit_notes.py", IMPORTS + CREDIT_NOTE)
        project.configure(schema=None, kinds={kind: {"schema": f"{kind}.py"} for kind in kinds})
        provider.script = divider(document_in)

    def table(self, kind, name=None):
        with open_store(Pipeline.load(self.project.file, kind=kind), "read") as store:
            (table,) = (table for table in stored_tables(store) if table.name == (name or kind))
            return [dict(row) for row in store.db.execute(table.select().order_by(*table.primary_key)).mappings()]

    def column(self, name, kind="invoices"):
        return {row["_id"]: row[name] for row in self.table(kind)}

    def night(self, *flags, exit_code=0):
        """Run, and add to the summary `divided`, the pages of each dividing request, and `asked`, the other texts."""
        before = len(self.provider.requests)
        summary = self.project.run(*flags, exit_code=exit_code)
        sent = self.provider.requests[before:]
        divided = sorted(list(pages_shown(seen)) for seen in sent if pages_shown(seen))
        return summary | {"divided": divided, "asked": sorted(seen.record for seen in sent if not pages_shown(seen))}
