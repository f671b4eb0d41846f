"""A document's record follows its bytes, and a name that is used again is a new record."""

import shutil

import pytest
from fsspec.implementations.memory import MemoryFileSystem

from tests.support.documents import backdated, pdf
from tests.support.sheets import Sheet


@pytest.fixture
def inbox(project):
    return with_an_inbox(project)


def with_an_inbox(project):
    (project.folder / "in/done").mkdir(parents=True)
    project.configure(source={"path": "in"})
    return project


def put(project, name, qty):
    return backdated(project.write(name, f"{qty} from Acme"))


def correct(project, id, qty):
    Sheet(project, f"fix{qty}.csv", "--id", id).accept(id, qty=str(qty)).back()


def test_a_name_that_left_and_comes_with_other_bytes_is_a_new_record(db_project):
    project = with_an_inbox(db_project)
    for qty in (1, 2, 3):
        scan = put(project, "in/scan1.txt", qty)
        assert project.run()["accepted"] == 1
        assert project.run()["unchanged"] == 1
        scan.unlink()
        project.run()
    assert project.column("qty") == {"scan1.txt": 1, "scan1.txt (2)": 2, "scan1.txt (3)": 3}


@pytest.mark.exhaustive
def test_a_name_that_comes_back_with_earlier_bytes_is_that_record_and_an_edit_then_replaces_it(inbox, provider):
    for qty in (1, 2, 1):
        scan = put(inbox, "in/scan1.txt", qty)
        inbox.run()
        scan.unlink()
        inbox.run()
    put(inbox, "in/scan1.txt", 2)
    inbox.run()
    put(inbox, "in/scan1.txt", 5)
    inbox.run()
    assert inbox.column("qty") == {"scan1.txt": 1, "scan1.txt (2)": 5}
    assert provider.sent() == ["1 from Acme", "2 from Acme", "5 from Acme"]


def test_each_input_folder_has_its_own_record_of_a_name(inbox):
    for qty, day in enumerate(("mon", "tue"), 1):
        put(inbox, f"{day}/invoice.txt", qty)
    assert [inbox.run("--input", day)["requests"] for day in ("mon", "tue", "mon", "tue")] == [1, 1, 0, 0]
    inbox.run()
    put(inbox, "mon/invoice.txt", 3)
    inbox.run("--input", "mon")
    assert inbox.column("qty") == {"invoice.txt": 3, "invoice.txt (2)": 2}


@pytest.mark.exhaustive
def test_a_name_is_seen_to_leave_an_input_folder(inbox):
    for qty in (1, 2):
        scan = put(inbox, "mon/scan.txt", qty)
        inbox.run("--input", "mon")
        scan.unlink()
        inbox.run("--input", "mon")
    assert inbox.column("qty") == {"scan.txt": 1, "scan.txt (2)": 2}


@pytest.mark.exhaustive
def test_a_file_that_a_run_did_not_look_for_has_not_left(inbox):
    put(inbox, "in/a.txt", 1)
    put(inbox, "in/b.txt", 2)
    inbox.run()
    inbox.run("--input", "in/b.txt")
    inbox.run("--input", "in/done")
    put(inbox, "in/a.txt", 3)
    inbox.run()
    assert inbox.column("qty") == {"a.txt": 3, "b.txt": 2}


@pytest.mark.exhaustive
def test_a_copy_in_an_input_folder_is_the_same_record_and_leaves_it_to_the_source(inbox):
    put(inbox, "in/a.txt", 1)
    inbox.run()
    shutil.copytree(inbox.folder / "in", inbox.folder / "backup")
    assert inbox.run("--input", "backup")["unchanged"] == 1
    put(inbox, "in/a.txt", 2)
    inbox.run()
    assert inbox.column("qty") == {"a.txt": 2}


@pytest.mark.exhaustive
def test_input_can_name_the_pipelines_one_file(project):
    project.configure(source={"path": "a.txt"})
    (project.folder / "link").symlink_to(".")
    for qty, flags in enumerate(((), ("--input", "link/a.txt"), ()), 1):
        put(project, "a.txt", qty)
        project.run(*flags)
    assert project.column("qty") == {"a.txt": 3}


@pytest.mark.exhaustive
@pytest.mark.parametrize("on_missing", ["mark", "delete"])
def test_in_a_mirror_a_name_that_comes_again_is_the_same_record(inbox, on_missing):
    inbox.configure(source={"on_missing": on_missing})
    put(inbox, "in/stays.txt", 9)
    scan = put(inbox, "in/scan1.txt", 1)
    inbox.run()
    scan.unlink()
    inbox.run()
    put(inbox, "in/scan1.txt", 2)
    inbox.run()
    assert inbox.column("qty") == {"scan1.txt": 2, "stays.txt": 9}
    put(inbox, "tue/scan1.txt", 3)
    inbox.run("--input", "tue")
    assert inbox.column("qty") == {"scan1.txt": 3, "stays.txt": 9}
    inbox.run()
    assert inbox.column("qty") == {"scan1.txt": 2, "stays.txt": 9}


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("on_missing", ["keep", "delete"])
def test_a_moved_file_keeps_its_id_and_its_correction(db_project, on_missing):
    project = with_an_inbox(db_project)
    project.configure(source={"on_missing": on_missing})
    file = put(project, "in/a.txt", 1)
    project.run()
    correct(project, "a.txt", 7)
    for name in ("in/done/a.txt", "in/done/renamed.txt"):
        file = file.rename(name)
        for summary in (project.run(), project.run()):
            assert [summary[key] for key in ("unchanged", "requests", "missing")] == [1, 0, 0]
    put(project, "in/a.txt", 2)
    project.run()
    assert project.column("qty") == {"a.txt": 7, "a.txt (2)": 2}


def test_a_file_that_is_away_for_a_night_or_moves_to_an_input_folder_keeps_its_id(inbox):
    file = put(inbox, "in/a.txt", 1)
    inbox.run()
    file = file.rename("b.txt")
    inbox.run()
    file = file.rename("in/done/b.txt")
    inbox.run()
    (inbox.folder / "archive").mkdir()
    file.rename("archive/c.txt")
    inbox.run("--input", "archive")
    put(inbox, "archive/c.txt", 2)
    inbox.run("--input", "archive")
    assert inbox.column("qty") == {"a.txt": 2}


@pytest.mark.exhaustive
def test_a_scan_that_is_filed_over_the_last_one_as_the_next_arrives_overwrites_no_row(inbox, provider):
    put(inbox, "in/scan.txt", 1)
    inbox.run()
    correct(inbox, "scan.txt", 7)
    for qty in (2, 3):
        (inbox.folder / "in/scan.txt").replace("in/done/scan.txt")
        put(inbox, "in/scan.txt", qty)
        inbox.run()
    assert inbox.column("qty") == {"scan.txt": 7, "scan.txt (2)": 2, "scan.txt (3)": 3}
    assert (len(provider.requests), inbox.rejects()) == (3, {})


def test_a_copy_is_a_record_of_its_own(inbox):
    file = put(inbox, "in/a.txt", 1)
    inbox.run()
    shutil.copy(file, "in/done/a.txt")
    inbox.run()
    assert list(inbox.rows()) == ["a.txt", "done/a.txt"]


def test_files_with_the_same_bytes_that_move_together_each_keep_their_own_record(inbox):
    files = [put(inbox, f"in/{name}.txt", 1) for name in "ab"]
    inbox.run()
    for file in files:
        file.rename(f"in/done/{file.name}")
    inbox.run()
    put(inbox, "in/done/a.txt", 2)
    inbox.run()
    assert inbox.column("qty") == {"a.txt": 2, "b.txt": 1}


def test_an_edit_to_what_a_file_that_left_once_said_is_still_an_edit(inbox):
    put(inbox, "in/a.txt", 1)
    gone = put(inbox, "in/b.txt", 2)
    inbox.run()
    gone.unlink()
    inbox.run()
    put(inbox, "in/a.txt", 2)
    inbox.run()
    assert inbox.column("qty") == {"a.txt": 2, "b.txt": 2}


def test_a_dry_run_sees_no_name_leave(inbox):
    scan = put(inbox, "in/scan.txt", 1)
    inbox.run()
    scan.unlink()
    inbox.run("--dry-run")
    put(inbox, "in/scan.txt", 2)
    inbox.run()
    assert inbox.column("qty") == {"scan.txt": 2}


@pytest.mark.exhaustive
def test_a_forgotten_document_stays_forgotten_when_it_is_moved_or_edited(inbox, provider):
    file = put(inbox, "in/zoe.txt", 1)
    inbox.run()
    inbox.cli("forget", inbox.file, "zoe.txt")
    provider.sent()
    file.rename("in/done/zoe.txt")
    assert inbox.run()["skipped"] == 1
    put(inbox, "in/done/zoe.txt", 2)
    assert inbox.run()["skipped"] == 1
    assert "erased" in inbox.cli("try", inbox.file, "--id", "done/zoe.txt", exit_code=2).stderr
    assert (provider.sent(), inbox.rows()) == ([], {})
    assert "zoe" not in inbox.dump()


@pytest.mark.exhaustive
@pytest.mark.parametrize("forgets_the_copy", [False, True])
def test_a_forgotten_document_that_has_a_copy_stays_forgotten_when_it_is_edited(inbox, provider, forgets_the_copy):
    put(inbox, "in/a.txt", 1)
    if forgets_the_copy:
        put(inbox, "in/b.txt", 1)
    inbox.run()
    inbox.cli("forget", inbox.file, *inbox.rows())
    provider.sent()
    put(inbox, "in/b.txt", 1)
    inbox.run()
    put(inbox, "in/a.txt", 2)
    assert inbox.run()["skipped"] == 2
    assert (provider.sent(), inbox.rows()) == ([], {})


@pytest.mark.exhaustive
def test_a_refresh_does_not_give_a_forgotten_file_to_the_record_of_its_twin(inbox, provider):
    put(inbox, "in/a.txt", 1)
    twin = put(inbox, "in/b.txt", 1)
    inbox.run()
    inbox.cli("forget", inbox.file, "a.txt", exit_code=3)
    twin.unlink()
    inbox.run("--refresh")
    provider.sent()
    put(inbox, "in/a.txt", 2)
    inbox.run()
    assert (provider.sent(), inbox.column("qty")) == ([], {"b.txt": 1})


@pytest.mark.parametrize("on_missing", ["mark", "delete"])
def test_in_a_mirror_a_document_that_was_forgotten_while_it_was_away_stays_so(inbox, provider, on_missing):
    inbox.configure(source={"on_missing": on_missing})
    put(inbox, "in/a.txt", 1)
    file = put(inbox, "in/zoe.txt", 2)
    inbox.run()
    file.unlink()
    inbox.run()
    inbox.cli("forget", inbox.file, "zoe.txt")
    provider.sent()
    put(inbox, "in/zoe.txt", 3)
    assert inbox.run()["skipped"] == 1
    assert (provider.sent(), inbox.column("qty")) == ([], {"a.txt": 1})


def test_forgetting_one_scan_bars_no_other_of_its_name(inbox):
    for qty in (1, 2, 3):
        scan = put(inbox, "in/scan.txt", qty)
        inbox.run()
        if qty == 2:
            inbox.cli("forget", inbox.file, "scan.txt (2)")
        scan.unlink()
        inbox.run()
    put(inbox, "in/scan.txt", 1)
    assert inbox.run()["unchanged"] == 1
    assert inbox.column("qty") == {"scan.txt": 1, "scan.txt (3)": 3}


def test_a_tables_row_with_a_documents_id_is_still_a_clash(inbox):
    put(inbox, "in/a.txt", 1)
    inbox.write("in/t.csv", "id,text\na.txt,2 from Acme\n")
    inbox.run(exit_code=None)
    assert inbox.rejects()["a.txt"]["reason"] == "duplicate_id"


@pytest.mark.exhaustive
def test_show_try_and_evidence_know_a_record_by_its_id_whatever_its_file_is_called(inbox):
    inbox.configure(evidence=True)
    for qty in (1, 2):
        inbox.folder.joinpath("in/scan.pdf").unlink(missing_ok=True)
        inbox.run()
        inbox.write("in/scan.pdf", pdf(f"{qty} from Acme"))
        inbox.run()
    assert {row["page"] for row in inbox.table("orders_evidence")} == {1}
    (inbox.folder / "in/scan.pdf").rename("in/done/b.pdf")
    inbox.run()
    assert "File\n  done/b.pdf\n" in inbox.cli("show", inbox.file, "scan.pdf (2)").stdout
    assert "2 from Acme" in inbox.cli("try", inbox.file, "--id", "scan.pdf (2)").stdout


def test_in_a_bucket_too_a_record_follows_its_bytes_and_a_name_can_come_again(project, monkeypatch):
    monkeypatch.setattr(MemoryFileSystem, "store", {})
    monkeypatch.setattr(MemoryFileSystem, "pseudo_dirs", [""])
    bucket = MemoryFileSystem()
    project.configure(source={"path": "memory://box"})
    bucket.pipe({"/box/a.txt": b"1 from Acme", "/box/b.txt": b"2 from Acme"})
    project.run()
    bucket.mv("/box/a.txt", "/box/done/a.txt")
    bucket.rm("/box/b.txt")
    project.run()
    bucket.pipe("/box/b.txt", b"3 from Acme")
    project.run()
    assert project.column("qty") == {"a.txt": 1, "b.txt": 2, "b.txt (2)": 3}
