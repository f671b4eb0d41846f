"""The sample of deliveries, taken round the loop that the manual describes."""

import csv
import json

import pytest

from tests.support.deliveries import SAMPLE_GOLD, SAMPLE_RECORDS, SAMPLES, as_lines
from tests.support.teaching import Taught


def test_the_samples_files_are_what_the_generator_makes():
    with (SAMPLES / "deliveries.csv").open(encoding="utf-8", newline="") as file:
        assert list(csv.DictReader(file)) == [{"id": record["id"], "text": record["text"]} for record in SAMPLE_RECORDS]
    assert (SAMPLES / "deliveries-gold.jsonl").read_text(encoding="utf-8") == as_lines(SAMPLE_GOLD)


@pytest.mark.exhaustive
def test_the_second_run_takes_far_fewer_requests(tmp_path, provider):
    project, pipeline = Taught(tmp_path, provider), "pipelines/deliveries.toml"
    project.answers = {record["text"]: record["gold"] for record in SAMPLE_RECORDS}
    project.cli("init")
    keys = (tmp_path / pipeline).read_text()
    project.write(pipeline, f'{keys}base_url = "{provider.url}"\n')
    assert json.loads(project.cli("run", pipeline, "--limit", 400, "--json").stdout)["requests"] == 400
    project.cli("learn", pipeline, "-o", "pipelines/deliveries.model")
    summary = json.loads(project.cli("run", pipeline, "--json").stdout)
    assert (summary["accepted"] + summary["rejected"], summary["requests"] < 50) == (200, True)
