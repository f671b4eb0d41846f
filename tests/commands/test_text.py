"""`extract text`."""

from tests.support.documents import mail, pdf


def text(project, *flags, **options):
    return project.cli("text", project.file, *flags, **options)


def test_it_prints_each_record_and_needs_no_model_or_database(project, provider):
    project.records({"a": "2 from Acme", "blank": " ", "b": "3 from Bolt\nby Friday"})
    project.configure(model={"name": "${UNSET_MODEL}"})
    assert text(project).stdout == "=== a ===\n2 from Acme\n\n=== b ===\n3 from Bolt\nby Friday\n"
    assert not provider.requests
    assert not (project.folder / "extract.db").exists()


def test_one_named_record_is_printed_just_as_a_run_sends_it(project, provider):
    project.write("in/a.eml", bytes(mail("Order attached", attached={"order.pdf": pdf("12 from Acme")})))
    project.write("in/b.txt", "3 from Bolt")
    project.configure(source={"path": "in", "attachments": True})
    printed = text(project, "--id", "a.eml").stdout
    project.run("--id", "a.eml")
    assert "12 from Acme" in printed
    assert provider.sent() == [printed.removesuffix("\n")]


def test_what_was_not_read_is_named_on_stderr(project):
    project.write("in/a.eml", bytes(mail("Order attached", attached={"order.pdf": pdf("12 from Acme")[:400]})))
    project.write("in/b.pdf", b"")
    result = text(project, "--input", project.folder / "in")
    assert "Not read in a.eml: order.pdf: " in result.stderr
    assert "Nothing would be sent for b.pdf: It is empty." in result.stderr
    assert "Not read" not in result.stdout


def test_a_forgotten_record_is_not_printed(project):
    project.records({"a": "2 from Acme", "b": "3 from Bolt"})
    project.run()
    project.cli("forget", project.file, "a")
    assert "Acme" not in text(project).output
    assert "erased a for good" in text(project, "--id", "a", exit_code=2).stderr


def test_an_unknown_id_is_an_error_that_shows_what_ids_look_like(project):
    assert "no record with the id x. Ids are text, and look like: a" in text(project, "--id", "x", exit_code=2).stderr
