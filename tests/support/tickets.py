"""A scripted model that gives just the fields that it is asked for, for one record or for several."""

import json
import re

from tests.support.sheets import Sheet


def asked_for(seen):
    """The JSON Schema of one record's answer."""
    schema = seen.schema or json.loads(re.search(r"JSON Schema:\n(.*)", seen.system)[1])
    return schema["properties"]["records"]["items"]["properties"]["answer"] if seen.shared else schema


def fields_of(seen):
    return [name for name in asked_for(seen)["properties"] if name != "no_match"]


def stated_in(text, fields):
    """A text is words such as `vendor=Acme qty=2`. One with none of the fields is no match."""
    stated = {name: int(value) if value.isdigit() else value for name, value in re.findall(r"(\w+)=(\S+)", text)}
    return {name: stated.get(name) for name in fields} if stated.keys() & fields else {"no_match": True}


def reads_what_is_asked(seen):
    if not seen.shared:
        return stated_in(seen.record, fields_of(seen))
    return {"records": [{"key": key, "answer": stated_in(text, fields_of(seen))} for key, text in seen.shared.items()]}


def order_with(*fields):
    return "class Order(BaseModel):\n" + "".join(f"    {each}\n" for each in fields)


def texts(count):
    return {f"r{n:04d}": f"vendor=Acme{n} seller=Acme{n} qty={n} city=Oslo{n}" for n in range(1, count + 1)}


def with_rows(project, provider, count=3):
    """That many stored rows, each with a `vendor` and a `qty`."""
    provider.script = reads_what_is_asked
    project.schema(order_with("vendor: str", "qty: int"))
    project.records(texts(count))
    project.run()
    provider.sent()
    return project


def correct(project, by_id):
    """A reviewer sets these cells of stored rows."""
    sheet = Sheet(project, "corrected.csv", *(word for id in by_id for word in ("--id", id)))
    for id, cells in by_id.items():
        sheet.accept(id, **cells)
    sheet.back()
    sheet.path.unlink()


def values(project, *names):
    return {id: tuple(row[name] for name in names) for id, row in project.rows().items()}
