from extract import Pipeline
from extract.sources.read import Source
from extract.sources.reading import formats


def test_a_files_id_is_its_path_below_the_folder(project, texts_of):
    for name in ("b.txt", "2026/a.MD", ".hidden.txt", "~$open.xlsx", ".git/c.txt"):
        project.write(f"inbox [new]/{name}", "\ufeffone\r\ntwo\r\n")
    assert texts_of("inbox [new]") == {"2026/a.MD": "one\ntwo", "b.txt": "one\ntwo"}
    assert list(texts_of("inbox [new]/**/*.md")) == ["2026/a.MD"]


def test_files_of_another_kind_are_named_and_left(project):
    project.write("inbox/a.txt", "2 from Acme")
    project.write("inbox/logo.svg", "<svg/>")
    summary = project.run("--input", "inbox")
    assert (summary["accepted"], summary["ignored_files"]) == (1, 1)
    assert "Left out 1 file" in summary["stderr"]


def test_tables_in_a_glob_are_read_in_name_order(project):
    project.write("in/2.jsonl", '{"id": "a", "text": "2 from Acme"}')
    project.write("in/1.csv", "text;id\n1 from Acme;a\n5 from Birch;b\n")
    project.configure(source={"path": "in/*", "on_duplicate": "last"})
    project.run()
    assert project.column("qty") == {"a": 2, "b": 5}


def test_an_empty_folder_or_glob_is_an_empty_inbox_and_a_missing_one_an_error(project, refusal_of):
    (project.folder / "inbox").mkdir()
    assert project.run("--input", "inbox")["read"] == project.run("--input", "inbox/*.csv")["read"] == 0
    assert "There is no file or folder at" in refusal_of("inbx/*.csv")


def test_a_file_that_is_left_out_has_the_key_under_which_it_was_read(project, monkeypatch):
    project.write("inbox/old/a.html", "<p>2 from Acme")
    project.configure(source={"path": "inbox"})
    project.run()
    settings = Pipeline.load(project.file).source
    assert Source(settings).left_out_keys() == []
    monkeypatch.setattr(formats, "has_documents_extra", lambda: False)
    assert Source(settings).left_out_keys() == [row["file"] for row in project.sql("SELECT file FROM extract_files")]
