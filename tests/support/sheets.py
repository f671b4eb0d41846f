"""A rejects file in a reviewer's hands, without a spreadsheet program."""

import csv

import openpyxl

from extract.schema.validation.escapes import Escapes

# A model's value may have these only if its record does.
ODD_CHARACTERS = "".join(map(chr, [*range(1, 13), *range(14, 32), *range(127, 160), 0xFFFD]))


class Sheet:
    """Exports on creation. `rows` are dicts by column, and `sheet[id]` is a record's row."""

    def __init__(self, project, name="rejects.csv", *flags):
        self.project = project
        self.path = project.folder / name
        self.output = project.cli("rejects", "export", project.file, "-o", self.path, *flags).stdout
        self.header, *rows = read_cells(self.path)
        self.rows = [dict(zip(self.header, row, strict=True)) for row in rows]

    def __getitem__(self, id):
        (row,) = (row for row in self.rows if row["_id"].removeprefix("'") == id)
        return row

    def accept(self, id, **cells):
        self[id].update(cells, _action="accept")
        return self

    def save(self, encoding="utf-8", **dialect):
        table = [self.header, *([row.get(name, "") for name in self.header] for row in self.rows)]
        if self.path.suffix == ".csv":
            with self.path.open("w", encoding=encoding, errors="replace", newline="") as file:
                csv.writer(file, **dialect).writerows(table)
            return self
        book = openpyxl.Workbook()
        for row, cells in enumerate(table, 1):
            for column, value in enumerate(cells, 1):
                cell = book.active.cell(row, column, value)
                if isinstance(value, str):
                    cell.data_type = "s"
        book.save(self.path)
        return self

    def send(self, *flags, exit_code=0):
        """Import the file as it is on disk. Returns stdout."""
        return self.project.cli("rejects", "import", self.project.file, self.path, *flags, exit_code=exit_code).stdout

    def back(self, *flags, exit_code=0):
        return self.save().send(*flags, exit_code=exit_code)


def read_cells(path):
    if path.suffix == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.reader(file))
    return [[cell or "" for cell in row] for row in openpyxl.load_workbook(path).active.values]


def answering(project, provider, answers, end=""):
    """Run once, with one record for each of these answers, by id. Each text ends in `end`."""
    project.configure(run={"max_attempts": 1})
    project.records({id: f"The order {id}{end}" for id in answers})
    provider.script = lambda seen: answers[seen.record.removeprefix("The order ").removesuffix(end)]
    return project.run()


def is_taken_from_a_model(value):
    """Whether a random text can be a model's value beside `ODD_CHARACTERS`, and is no word for null or mojibake."""
    return value not in ("null", "NULL", "None") and not Escapes(ODD_CHARACTERS).mangled_in(value)
