"""What `apply` takes as data and as keywords."""

import subprocess
import sys
from datetime import UTC, date, datetime
from decimal import Decimal
from uuid import UUID

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from polars.testing import assert_frame_equal
from pydantic import BaseModel, RootModel

import extract
from tests.support.frames import Order, reasons, texts
from tests.support.needs import ROOT

TEXTS = ["2 from Acme", None, "hello", " ", "3 from Bolt", "2 from Acme"]
MONTHS = pd.DataFrame({"text": texts(2), "month": pd.period_range("2020", periods=2, freq="M")})
FORMS = {
    "strings": lambda: TEXTS,
    "generator": lambda: iter(TEXTS),
    "dicts": lambda: [{"text": text} if text else {} for text in TEXTS],
    "dicts from pandas": lambda: pd.DataFrame({"text": TEXTS}).to_dict("records"),
    "strings with NA": lambda: [text or pd.NA for text in TEXTS],
    "dicts with NA": lambda: [{"text": text or pd.NA} for text in TEXTS],
    "polars": lambda: pl.DataFrame({"text": TEXTS}),
    "lazy": lambda: pl.LazyFrame({"text": TEXTS}),
    "polars series": lambda: pl.Series(TEXTS),
    "pandas": lambda: pd.DataFrame({"text": TEXTS}, index=range(6, 0, -1)),
    "pandas objects": lambda: pd.DataFrame({"text": [text or pd.NA for text in TEXTS]}, dtype=object),
    "pandas series": lambda: pd.Series(TEXTS),
    "arrow": lambda: pa.table({"text": TEXTS}),
    "arrow batch": lambda: pa.record_batch({"text": TEXTS}),
    "arrow array": lambda: pa.array(TEXTS),
}


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize("form", FORMS)
def test_each_row_of_any_input_is_a_row_or_a_reject_in_order(apply, provider, form):
    result = apply(FORMS[form](), Order)
    assert result.rows.rows() == [("2 from Acme", "Acme", 2), ("3 from Bolt", "Bolt", 3), ("2 from Acme", "Acme", 2)]
    assert result.rejects.columns == ["text", "_reason", "_problem"]
    assert result.rejects.drop("_problem").rows() == [(None, "blank"), ("hello", "no_match"), (" ", "blank")]
    assert result.objects == [Order(vendor=vendor, qty=qty) for _, vendor, qty in result.rows.rows()]
    summary = result.summary
    assert (summary.read, summary.accepted, summary.reused, summary.rejected, summary.skipped) == (6, 3, 1, 1, 2)
    assert sorted(provider.sent()) == ["2 from Acme", "3 from Bolt", "hello"]


def test_input_columns_keep_their_types_and_any_name(apply):
    data = pl.DataFrame(
        [
            pl.Series("*", [1, 2], pl.UInt8),
            pl.Series("^.*$", [Decimal("1.50"), None], pl.Decimal(9, 2)),
            pl.Series("^a$", [3, 4]),
            pl.Series("nameless", [5, 6]),
            pl.Series("_id", [[date(2026, 1, 2)], []]),
            pl.Series("Body", ["2 from Acme", "hello"], pl.Categorical),
        ]
    ).rename({"nameless": ""})
    result = apply(data, Order, text="body")
    assert result.rows.schema == {**data.schema, "vendor": pl.String, "qty": pl.Int64}
    assert result.rejects.schema == {**data.schema, "_reason": pl.String, "_problem": pl.String}
    assert (result.rows.row(0)[:6], result.rejects.row(0)[:6]) == (data.row(0), data.row(1))


def test_a_named_pandas_index_becomes_columns(apply):
    data = pd.DataFrame({"shop": ["x", "y"], "day": pd.to_datetime(["2026-01-02"] * 2), "body": texts(2)})
    expected = pl.from_pandas(data).with_columns(vendor=pl.lit("Acme"), qty=pl.Series([1, 2]))
    indexed = data.set_index(["shop", "day"])
    assert_frame_equal(apply(indexed, Order, text="body", id="shop").rows, expected)
    assert_frame_equal(apply(indexed["body"], Order).rows, expected)
    assert_frame_equal(apply(data.set_index("shop", drop=False), Order, text="body").rows, expected)


def test_values_that_share_no_type_become_text(apply):
    columns = {"text": ["1 from Acme \ud800", "2 from Acme"], "zip": [1234, "N1"], "key": [UUID(int=1), None]}
    columns |= {"price": [1, 2.5], "more": [{"a": 1}, {"b": "x"}]}
    listed = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    for data in (listed, pd.DataFrame(columns, dtype=object)):
        assert apply(data, Order).rows.drop("vendor", "qty").rows() == [
            ("1 from Acme \ufffd", "1234", str(UUID(int=1)), 1.0, {"a": 1, "b": None}),
            ("2 from Acme", "N1", None, 2.5, {"a": None, "b": "x"}),
        ]


def in_dicts(*values):
    return [{"text": text, "c": value} for text, value in zip(texts(2), values, strict=True)]


def in_pandas(values):
    return pd.DataFrame({"text": texts(2), "c": values})


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize(
    ("data", "expected", "is_warned"),
    [
        (in_pandas(pd.to_datetime(["2020-01-02", None])).to_dict("records"), [datetime(2020, 1, 2), None], False),
        (in_dicts({"a": pd.NA}, {"a": 1}), [{"a": None}, {"a": 1}], False),
        (in_dicts([1, 2.5], [3]), [[1, 2.5], [3]], False),
        (in_dicts(2**53 + 1, 1.5), ["9007199254740993", "1.5"], True),
        (in_dicts(True, 2), ["true", "2"], True),
        (in_dicts({"a": 1}, {"a": date(2020, 1, 1)}), ['{"a": 1}', '{"a": "2020-01-01"}'], True),
        (in_pandas(pd.to_datetime(["2020-01-02T05:30+05:30", None])), [datetime(2020, 1, 2, tzinfo=UTC), None], True),
        (
            in_dicts(datetime.fromisoformat("2020-01-02T05:30+05:30"), None),
            [datetime(2020, 1, 2, tzinfo=UTC), None],
            True,
        ),
        (in_dicts(datetime(2020, 1, 2, tzinfo=UTC), None), [datetime(2020, 1, 2, tzinfo=UTC), None], False),
        (in_pandas([1j, 2j]), ["1j", "2j"], True),
        (in_pandas(pd.arrays.SparseArray([1, 0])), [1, 0], True),
        (pa.table({"text": texts(2), "c": pa.array([1, None], pa.decimal256(50, 2))}), [Decimal(1), None], True),
    ],
)
def test_a_column_keeps_its_values_or_a_warning_says_that_it_changed(apply, caplog, data, expected, is_warned):
    assert apply(data, Order, limit=0).rejects["c"].to_list() == expected
    assert ("The column `c` of `data` becomes" in caplog.text) == is_warned


def test_nanoseconds_in_dicts_are_kept(apply):
    column = apply(in_dicts(pd.Timestamp(1), pd.NaT), Order, limit=0).rejects["c"]
    assert (column.dtype, column.to_physical().to_list()) == (pl.Datetime("ns"), [1, None])


def test_a_pandas_label_may_be_a_number(apply):
    assert apply(pd.DataFrame([["2 from Acme", "a"]]), Order, text=0, id=1).rows.rows() == [
        ("2 from Acme", "a", "Acme", 2)
    ]


def test_several_text_columns_are_sent_under_their_names(apply, provider):
    apply([{"subject": "Order", "body": "2 from Acme", "secret": "x"}], Order, text=["subject", "body"])
    assert provider.sent() == ["subject: Order\n\nbody: 2 from Acme"]


@pytest.mark.exhaustive
def test_an_id_column_is_used_only_with_the_id_keyword_or_a_database(apply):
    data = pl.DataFrame({"id": [7, 7, 8, 8, 8], "text": [*texts(2), "3 from Acme", "3 from Acme", ""]})
    assert apply(data, Order).rows["qty"].to_list() == [1, 2, 3, 3]
    for keywords in ({"id": "id"}, {"database": "rows.db"}):
        result = apply(data, Order, **keywords)
        assert (result.rows["qty"].to_list(), reasons(result)) == ([3, 3], ["duplicate_id", "duplicate_id", "blank"])
        assert result.rejects["_problem"][0].startswith("Rows 0, 1 have this id")
    result = apply(data, Order, id="id", on_duplicate="last")
    assert (result.rows["qty"].to_list(), reasons(result)) == ([2, 3, 3], ["duplicate_id", "blank"])


def test_an_empty_list_has_the_columns_that_are_named(apply):
    result = apply([], Order, id="key", text=["subject", "body"])
    assert result.rows.columns == ["key", "subject", "body", "vendor", "qty"]


def test_rejects_can_be_sent_again_as_they_are(apply):
    rejects = apply(["hello"], Order).rejects
    assert_frame_equal(apply(rejects, Order).rejects, rejects)


class Unfinished(BaseModel):
    inner: "NotDefined"  # noqa: F821


@pytest.mark.parametrize(
    ("arguments", "kind", "message"),
    [
        ({"instrutions": "x"}, TypeError, "no keyword `instrutions`. Did you mean `instructions`?"),
        ({"on_missing": "delete"}, TypeError, "never removes a record"),
        ({"api_key": "sk-1"}, TypeError, "`api_key_env`"),
        ({"concurrency": 0}, extract.ConfigError, "`concurrency`: Input should be greater than 0"),
        ({"max_cost": 1}, extract.ConfigError, '`max_cost` needs a price.*price={"input": ..., "output": ...}, in US'),
        ({"fill": True, "refresh": True, "database": "a.db"}, extract.ConfigError, "fill=True keeps.*refresh=True"),
        ({"evidence": True}, extract.ConfigError, "needs `database`"),
        ({"base_url": "${NO_SUCH_URL}"}, extract.ConfigError, "`base_url` uses .*NO_SUCH_URL"),
        ({"model": "local:x"}, extract.ConfigError, "base URL would not be used"),
        ({"data": "2 from Acme"}, extract.InputError, "`data` is of type str. Give a list"),
        ({"data": ["a", 2]}, extract.InputError, r"`data\[1\]` is of type int"),
        ({"data": [{"texts": "a"}]}, extract.InputError, 'no column `text`.*text="texts"'),
        ({"data": [{"id": "7", "body": "2 from Acme"}]}, extract.InputError, 'It has: id, body.*text="body"'),
        ({"data": [{"texts": "a"}], "text": "text"}, extract.InputError, "Did you mean `texts`"),
        ({"data": [{"text": "a", 1: 1, "1": 2}]}, extract.InputError, "column `1` more than once"),
        ({"data": MONTHS, "text": ["month", "text"]}, extract.InputError, r"`month`.*pandas.period.*astype\(str\)"),
        ({"data": MONTHS, "id": "month"}, extract.InputError, "`month`.*pandas.period"),
        ({"temperature": 0}, TypeError, 'extra_body={"temperature": ...}'),
        ({"fallback": [{"model": "x"}]}, extract.ConfigError, "no key `model`. Give its name as `name`"),
        ({"fallback": [{"name": "x", "seed": 1}]}, extract.ConfigError, "no key `seed`.*extra_body"),
        ({"price": 3}, extract.ConfigError, "`price` is a dict"),
        ({"limit": "3"}, extract.ConfigError, "`limit` is '3'.*whole number"),
        ({"limit": 1.5}, extract.ConfigError, "`limit` is 1.5.*whole number"),
        ({"ids": pd.Series([1, 2])}, extract.ConfigError, "`ids`.*needs `database`"),
        ({"data": [{"text": "a", "qty": 1}]}, extract.InputError, "`qty` is both a field of Order and a column"),
        ({"data": [{"text": "a", "k": None}], "id": "k"}, extract.InputError, "row 0 has a text but no `k`.*set `id`"),
        ({"data": pd.DataFrame([["a", "b"]], columns=["text"] * 2)}, extract.InputError, "'text' 2 times"),
        ({"schema": Order(vendor="a", qty=1)}, extract.SchemaError, "a value of type Order. Give a class"),
        ({"schema": RootModel[list[str]]}, extract.SchemaError, "has no named fields"),
        ({"schema": Unfinished}, extract.SchemaError, "`NotDefined` is not defined"),
        ({"examples": [{"text": "a", "gold": {"qty": 1}}]}, extract.InputError, r"examples\[0\] does not fit"),
    ],
)
def test_a_mistake_is_named_before_anything_is_sent(apply, provider, arguments, kind, message):
    with pytest.raises(kind, match=message):
        apply(**{"data": texts(1), "schema": Order} | arguments)
    assert provider.requests == []


def test_keywords_reach_the_request(apply, provider, monkeypatch, tmp_path):
    monkeypatch.setenv("WHERE", provider.url)
    monkeypatch.setenv("WHICH", "the-model")
    (file := tmp_path / "shown.jsonl").write_text('{"text": "nine of Zeta", "gold": {"vendor": "Zeta", "qty": 9}}')
    keywords = {"model": "${WHICH}", "base_url": "${WHERE}", "instructions": "Be exact.", "extra_body": {"seed": 4}}
    for examples in (file, [{"text": "nine of Zeta", "gold": Order(vendor="Zeta", qty=9)}]):
        assert apply(texts(1), Order, examples=examples, max_cost=None, **keywords).rows.height == 1
    from_the_file, from_the_list = provider.requests
    assert from_the_file.body == from_the_list.body
    assert (from_the_list.body["model"], from_the_list.body["seed"]) == ("the-model", 4)
    assert all(words in from_the_list.system for words in ("Be exact.", "nine of Zeta"))


@pytest.mark.exhaustive
def test_no_file_is_written_though_the_input_is_larger_than_a_cache(provider):
    program = f"""
import resource, extract
from tests.support.frames import Order
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
data = [f"{{n}} from Acme " + "x" * 20_000 for n in range(1500)]
print(extract.apply(data, Order, model="any", base_url="{provider.url}", limit=2))
"""
    ended = subprocess.run([sys.executable, "-Bc", program], capture_output=True, text=True, cwd=ROOT)
    assert (ended.stdout, ended.stderr) == ("<Result: 2 rows, 1,498 rejects, limit>\n", "")
