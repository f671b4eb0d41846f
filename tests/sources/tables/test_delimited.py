import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from extract.errors import InputError
from extract.sources.reading import limits
from tests.support.needs import public_data
from tests.support.wire import error

CLEAN = {"1": "2 from Acme, rush", "2": "5 from Café\nMüller"}
AS_SAVED = {
    "clean": 'id,text\n1,"2 from Acme, rush"\n2,"5 from Café\nMüller"\n',
    "semicolons": 'id;text\n1;2 from Acme, rush\n2;"5 from Café\nMüller"\n',
    "tabs": 'id\ttext\n1\t2 from Acme, rush\n2\t"5 from Café\nMüller"\n',
    "pipes": 'id|text\n1|2 from Acme, rush\n2|"5 from Café\nMüller"\n',
    "declared separator": 'sep=;\nid;text\n1;2 from Acme, rush\n2;"5 from Café\nMüller"\n',
    "bom": '\ufeffid,text\n1,"2 from Acme, rush"\n2,"5 from Café\nMüller"\n',
    "bom before a quote": '\ufeff"id","text"\n"1","2 from Acme, rush"\n"2","5 from Café\nMüller"',
    "crlf": 'id,text\r\n1,"2 from Acme, rush"\r\n2,"5 from Café\r\nMüller"\r\n',
    "cr": 'id,text\r1,"2 from Acme, rush"\r2,"5 from Café\rMüller"\r',
    "blank rows": '\n,\nid,text\n\n1,"2 from Acme, rush"\n , \n2,"5 from Café\nMüller"\n,\n\n',
    "title": 'Orders, text export\n\nid;text\n1;2 from Acme, rush\n2;"5 from Café\nMüller"\n',
    "header case and spaces": ' ID , Text \n1,"2 from Acme, rush"\n2,"5 from Café\nMüller"\n',
    "space after the separator": 'id, text\n1, "2 from Acme, rush"\n2, "5 from Café\nMüller"\n',
    "trailing separators": 'id,text\n1,"2 from Acme, rush",\n2,"5 from Café\nMüller",\n',
    "other columns": ',text,note,id\n0,"2 from Acme, rush",x,1\n1,"5 from Café\nMüller",,2\n',
    "two with a bom": '\ufeffid,text\r\n1,"2 from Acme, rush"\r\n\ufeffid,text\r\n2,"5 from Café\nMüller"\r\n',
    "two quoted with a bom": '\ufeffid,text\n1,"2 from Acme, rush"\n\ufeff"id","text"\n2,"5 from Café\nMüller"\n',
    "two declared": '\ufeffsep=;\nid;text\n1;2 from Acme, rush\n\ufeffsep=;\nid;text\n2;"5 from Café\nMüller"\n',
    "two spellings": 'id,text\n1,"2 from Acme, rush"\n ID ,"Text"\n2,"5 from Café\nMüller"\n',
    "two spellings with a bom": 'id,text\n1,"2 from Acme, rush"\n\ufeff"ID",Text,\n2,"5 from Café\nMüller"\n',
    "two files joined": 'id,text\n1,"2 from Acme, rush"\nid,text\n2,"5 from Café\nMüller"\n',
}


@pytest.mark.parametrize("saved", AS_SAVED)
def test_a_file_as_saved_gives_the_clean_files_records(texts_of, saved):
    assert texts_of("in.csv", AS_SAVED[saved]) == CLEAN


@pytest.mark.parametrize("name", ["in.jsonl", "in.json"])
def test_joined_json_files_may_each_have_a_bom(texts_of, name):
    files = [f"\ufeff{json.dumps({'id': id, 'text': text})}\n" for id, text in CLEAN.items()]
    assert texts_of(name, "".join(files) + "\ufeff") == CLEAN


def test_the_files_of_csv_spectrum_give_their_expected_rows(records_of):
    spectrum = public_data("csv-spectrum")
    files = sorted(spectrum.glob("csvs/*.csv"))
    assert len(files) == 11
    for file in files:
        expected = json.loads((spectrum / "json" / f"{file.stem}.json").read_text())
        names = list(expected[0])
        assert [record.keep for record in records_of(str(file), text=names[0], keep=names)] == expected, file.name


@pytest.mark.exhaustive
@given(
    texts=st.lists(st.text(" \n\",;\t|'aé=0", min_size=1).filter(str.strip), min_size=1, max_size=5),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_csv_writer_wrote_is_read_back(texts_of, texts, separator, quoting):
    written, file = {f"r{number}": text for number, text in enumerate(texts)}, io.StringIO()
    csv.writer(file, delimiter=separator, quoting=quoting).writerows([("id", "text"), *written.items()])
    assert texts_of("in.csv", file.getvalue()) == written


def test_ids_stay_text(project):
    project.write("input.csv", "id,text\n007,1 from A\n07,2 from B\n7,3 from C\n")
    project.run()
    assert project.column("qty") == {"007": 1, "07": 2, "7": 3}


@pytest.mark.exhaustive
def test_records_are_counted_and_not_lines(project, texts_of):
    project.records(dict.fromkeys(map(str, range(10_000)), "2 from Acme\nsecond"))
    summary = project.run("--limit", 3)
    assert (summary["read"], summary["accepted"], summary["pending"]) == (10_000, 3, 9_997)
    assert set(texts_of("input.csv").values()) == {"2 from Acme\nsecond"}


def test_a_quote_inside_a_cell_is_text(texts_of):
    assert texts_of("in.csv", 'id,text\n1,27" monitor\n2,cable\n') == {"1": '27" monitor', "2": "cable"}
    assert texts_of("in.tsv", 'id\ttext\n1\t"Great" service\n2\tcable\n') == {"1": '"Great" service', "2": "cable"}


def test_a_single_column_keeps_its_commas(records_of):
    assert [record.text for record in records_of("in.csv", "text\nred, large\nblue\n")] == ["red, large", "blue"]


def test_a_long_cell_is_read_and_only_its_record_is_too_long(project, provider):
    project.configure(model={"split": "off"})
    project.records({"a": "1 from A", "b": "x" * 200_000, "c": "3 from C"})
    too_long, usual = error(400, "Too many tokens", code="context_length_exceeded"), provider.script
    provider.script = lambda seen: too_long if len(seen.record) == 200_000 else usual(seen)
    project.run()
    assert project.column("qty") == {"a": 1, "c": 3}
    assert project.rejects()["b"]["reason"] == "too_long"


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('id,text\n1,ok\n2,"open\n3,lost\n', "in.csv line 3: the quote that opens here is never closed"),
        ('id,text\n1,"open\n2,"next"\n', "in.csv line 2: the quote that opens here is not closed"),
        ('id,text\n1,"a\nb"\n2,red, large\n', "in.csv line 4 has 3 cells, but the header has 2"),
        ("id,body,txt\n1,a,b\n", "has no column `text`. It has: id, body, txt. Did you mean `txt`?"),
        ("id,text,text\n1,a,b\n", "has `text` more than once (columns 2 and 3)"),
        ("id,text\n1,a\n,b\n", "in.csv line 3 has a text but no `id`"),
        ("id,text\n1,Café\n".encode("cp1252"), "set `source.encoding`"),
        ("id,text\n1,a\n".encode("utf-16"), "set `source.encoding`"),
        (f"id,text\n{'7' * 1001},a\n", "line 2 has an id of over 1,000 bytes"),
        ("id,text" + ",x" * limits.FIELDS + "\n", "more than 20,000 fields"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_csv_that_cannot_be_read_is_named_before_any_request(refusal_of, content, said):
    assert said in refusal_of("in.csv", content)


def test_a_record_past_the_limit_is_refused(refusal_of):
    content = f"id,text\n1,ok\n2,{'x' * limits.RECORD_CHARACTERS}\n"
    assert "in.csv line 3 is longer than 10,000,000 characters" in refusal_of("in.csv", content)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_the_pipelines_to_name(texts_of, encoding):
    assert texts_of("in.csv", AS_SAVED["clean"].encode(encoding), encoding=encoding) == CLEAN


SWALLOWS = "line 2: a quoted cell runs on to line"
IS_CUT = "line 3 looks like the rest of line 2"
MISREAD = {
    'id,text\n1,"2 from Acme\n2,monitor 27"\n': SWALLOWS,
    'id,text\n8,"open\n9,cable\n10,monitor 27"\n11,plug\n': SWALLOWS,
    'id,text\n9,"open\n7,monitor 27"\n4,plug\n': SWALLOWS,
    'id,text\nT-9,"open\nT-2,red, large\n\nT-5,monitor 27"\nT-1,plug\n': SWALLOWS,
    'id,text\na,"open\nb,cable\nc,monitor 27"\nd,plug\n': SWALLOWS,
    'text,id\n"open,1\ncable,2\nmonitor 27",3\n': SWALLOWS,
    'id;text;team\n3fa85f64;"open;red\n0b1c9d2e;monitor 27";blue\n': SWALLOWS,
    'day,text\n2026-01-01,"open\n2026-01-02,monitor 27"\n': SWALLOWS,
    "id,text\n1,2 from Acme\nand more\n2,plug\n": IS_CUT,
    "id,text\n1,The total is\n250\n": IS_CUT,
    "id,text\n1,Dear Sam\nThanks, we want 2\n": IS_CUT,
    'id,text\n1,monitor 27"\nand a cable\n': IS_CUT,
    "id,text,team\n1,2 from Acme\nand more,red\n": IS_CUT,
    "id,text,team\n1,2 from Acme\nand more, soon,red\n": IS_CUT,
    "text,team\n2 from Acme\nand more,red\n": IS_CUT,
    "a,text,team\nx,2 from Acme\nand more\nsoon,red\n": "line 4 looks like the rest of line 3",
    "id,text\n1,Order of bolts\nTotal: 20 EUR\n": IS_CUT,
    "id,text\n1,We want\n2 rows of seats\n": IS_CUT,
    "id,text\n1,A cable\nGenerated by our shop\n2,plug\n": IS_CUT,
    "id,text\n1,Dear Sam\n\nRegards\n": "line 4 looks like the rest of line 2",
    "id,text\n1,plug\ntext,id\ncable,2\n": "line 3 is a second header, with the columns in other places",
}


@pytest.mark.parametrize("content", MISREAD)
def test_a_valid_file_whose_rows_end_elsewhere_is_refused(records_of, content):
    with pytest.raises(InputError, match=MISREAD[content]):
        records_of("in.csv", content)


@pytest.mark.parametrize("content", ['id,text\n1,"2 from Acme\n2,a\n3,monitor 27"\n', "id,text\n1,2 from\nAcme\n"])
def test_a_run_stops_at_a_stray_quote_or_an_unquoted_line_end(refusal_of, content):
    assert "in.csv line" in refusal_of("in.csv", content)


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('id,text\n1,"Items:\n2,bolts\n3,nuts"\n2,plug\n', ["Items:\n2,bolts\n3,nuts", "plug"]),
        ('id,text\n1233,plug\n1234,"Total\n1200,50 EUR"\n', ["plug", "Total\n1200,50 EUR"]),
        ('id,text\nT-1,"Hello,\nsee below\nT-2,the same"\n', ["Hello,\nsee below\nT-2,the same"]),
        ('id,text\n1,"Sizes\n2,27"""\n', ['Sizes\n2,27"']),
        ("id,text,team\n1,plug\n2,cable,red\n3,bolt\n", ["plug", "cable", "bolt"]),
        ("id,text,team\nA-1,plug\nB22x,cable\n", ["plug", "cable"]),
        ("id,text\n9,plug\n10\n11,bolt\n", ["plug", "", "bolt"]),
        ('id,text\n1,"plug"\n1 row exported\n', ["plug", ""]),
        ("id,text,team\n1,plug,red\n1 row exported\n", ["plug", ""]),
        ("id,text\n1,plug\n(1 row affected)\n", ["plug", ""]),
        ("id,text\n1,plug\n\nExported on 2026-01-01\nAcme Ltd\n", ["plug", "", ""]),
        ("id,text\n1,plug\nTotal: 1 row\nid,text\n2,cable\n", ["plug", "", "cable"]),
        ("id,text\n" + "1,plug\n" * 20 + "\nFor internal use\n", ["plug"] * 20 + [""]),
        ("text,note\nplug\ncable\n", ["plug", "cable"]),
        ('id,text\n1,"Total\n12,50 EUR"\n', ["Total\n12,50 EUR"]),
        ('id,text\nalice,"Hi Bob\nthanks, Alice"\nzoe,plug\n', ["Hi Bob\nthanks, Alice", "plug"]),
        ('id,text\n100001,"Parts\n550012,bolt"\n100002,plug\n', ["Parts\n550012,bolt", "plug"]),
        ("id,text,column,type\n1,The key,id,text\n", ["The key"]),
        ("id,text\n1,plug\nblank, \n", ["plug", " "]),
        ("channel,text\ntext,plug\nweb,text\n", ["plug", "text"]),
    ],
)
def test_a_file_that_only_looks_broken_is_read(records_of, content, texts):
    assert [record.text for record in records_of("in.csv", content)] == texts


@pytest.mark.parametrize("content", ["", "\n\n", "id,text\n"])
def test_an_empty_inbox_is_no_error(project, content):
    project.write("input.csv", content)
    assert project.run()["read"] == 0


def test_an_id_and_a_text_can_come_from_several_columns(records_of):
    content = "Shop,No,Subject,Body,Received At\nA,1,Hi,2 from Acme,today\nA,2,,5 from Birch,\n"
    found = records_of("in.csv", content, id=["shop", "no"], text=["subject", "body"], keep=["received_at"])
    assert [(record.id, record.text, record.keep) for record in found] == [
        ('["A", "1"]', "subject: Hi\n\nbody: 2 from Acme", {"received_at": "today"}),
        ('["A", "2"]', "body: 5 from Birch", {"received_at": ""}),
    ]


def test_with_no_id_column_a_reordered_file_is_still_not_paid_for_twice(project):
    project.write("input.csv", "text\n1 from A\n2 from B\n")
    assert "Naming an id column in `source.id` is safer" in project.run()["stderr"]
    project.write("input.csv", "Text\r\n2 from B\r\n1 from A\r\n")
    assert project.run()["requests"] == 0
