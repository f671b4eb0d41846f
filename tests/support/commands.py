"""Running a command on a project's pipeline, and reading what it wrote."""

import csv
from itertools import pairwise


def told(project, *words, exit_code=0):
    """Run a command on the pipeline. A file's name after -o is taken to be in the project."""
    first = 2 if words[0] in ("schema", "rejects") else 1
    words = [project.folder / word if before == "-o" else word for before, word in pairwise(("", *words))]
    return project.cli(*words[:first], project.file, *words[first:], exit_code=exit_code).output


def lines_of(project, name):
    with (project.folder / name).open(newline="") as file:
        return list(csv.DictReader(file))


def decide(project, name, **cells):
    """Set these cells in every line of a rejects file, and import it."""
    lines = [line | cells for line in lines_of(project, name)]
    with (project.folder / name).open("w", newline="") as file:
        csv.writer(file).writerows([lines[0], *(line.values() for line in lines)])
    told(project, "rejects", "import", project.folder / name)


def picked(mapping, *keys):
    return tuple(mapping[key] for key in keys)
