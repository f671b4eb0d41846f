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


def picked(mapping, *keys):
    return tuple(mapping[key] for key in keys)
