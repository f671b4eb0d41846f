"""Documents when `source.path` comes to name another folder."""

import shutil

from tests.support.project import Project


def run_over(project, folder):
    project.configure(source={"path": folder})
    return project.run()


def test_another_source_folder_with_the_same_file_name_gives_another_row(project, provider):
    project.write("mon/invoice.txt", "1 from Acme")
    project.write("tue/invoice.txt", "2 from Acme")
    for folder in ("mon", "tue", "mon"):
        run_over(project, folder)
    assert (project.column("qty"), len(provider.sent())) == ({"invoice.txt": 1, "invoice.txt (2)": 2}, 2)
    project.write("tue/invoice.txt", "3 from Acme")
    assert run_over(project, "tue")["replaced"] == 1
    assert project.column("qty") == {"invoice.txt": 1, "invoice.txt (2)": 3}


def test_a_renamed_source_folder_keeps_its_records_and_their_edits(project, provider):
    project.write("inbox/invoice.txt", "1 from Acme")
    run_over(project, "inbox")
    (project.folder / "inbox").rename(project.folder / "post")
    assert run_over(project, "post")["requests"] == 0
    project.write("post/invoice.txt", "2 from Acme")
    project.run()
    assert project.column("qty") == {"invoice.txt": 2}


def test_an_edit_in_a_copy_of_the_whole_project_replaces_the_row(project, provider, tmp_path_factory):
    project.write("inbox/invoice.txt", "1 from Acme")
    run_over(project, "inbox")
    copy = Project(shutil.copytree(project.folder, tmp_path_factory.mktemp("copy") / "project"), provider.url)
    copy.write("inbox/invoice.txt", "2 from Acme")
    run_over(copy, "inbox")
    assert copy.column("qty") == {"invoice.txt": 2}


def test_a_mirror_replaces_the_row_from_its_former_folder(project):
    project.configure(source={"on_missing": "mark"})
    for qty, folder in enumerate(("mon", "tue"), 1):
        project.write(f"{folder}/invoice.txt", f"{qty} from Acme")
        run_over(project, folder)
    assert project.column("qty") == {"invoice.txt": 2}
