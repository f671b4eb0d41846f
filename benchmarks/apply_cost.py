"""The CPU and memory that `extract.apply` takes for short records, beside `extract run` on the same ones.

python -m benchmarks.apply_cost
"""

import argparse
import sys
from statistics import median

from benchmarks.endpoint import Behaviour, endpoint
from benchmarks.harness import LEAD_SCHEMA, Measured, leads, measure, run_extract

# A whole program, so that its imports, reading the CSV and building the frames count too.
_PROGRAM = """
import json, sys
import polars as pl
import extract

folder, records, base_url = sys.argv[1:]
sys.path.insert(0, folder)
from lead import Lead

result = extract.apply(pl.read_csv(records), Lead, model="scripted", base_url=base_url, id="id")
assert result.rows.height == len(result.objects) == result.summary.accepted
print(json.dumps(result.summary.as_dict()))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=3, help="the two take turns; the medians are shown")
    options = parser.parse_args()
    runs: dict[str, list[Measured]] = {"extract run": [], "extract.apply": []}
    with endpoint(Behaviour()) as url:
        for _ in range(options.rounds):
            with leads(options.records, url) as pipeline:
                runs["extract run"].append(run_extract(pipeline))
                arguments = (LEAD_SCHEMA.parent, pipeline.with_suffix(".csv"), url)
                runs["extract.apply"].append(measure(sys.executable, "-c", _PROGRAM, *arguments))
    for label, measured in runs.items():
        assert all(each.summary["accepted"] == each.summary["requests"] == options.records for each in measured)
        seconds, peak = [each.cpu_seconds for each in measured], median(each.peak_mb for each in measured)
        print(
            f"{label}: {median(seconds) / options.records * 1000:.3f} ms of CPU a record "
            f"({', '.join(f'{each:.1f}' for each in seconds)} s), {peak:.0f} MB peak"
        )


if __name__ == "__main__":
    main()
