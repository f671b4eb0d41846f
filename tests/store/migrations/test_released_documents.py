"""The documents that each release stored are followed as today's are."""

import pytest

from tests.store.migrations import test_released_format
from tests.store.migrations.test_released_format import stored_in

with_documents = test_released_format.with_documents


@pytest.mark.exhaustive
@stored_in("documents")
def test_a_stored_document_that_is_moved_keeps_its_id_and_its_correction(with_documents, provider):
    project, before = with_documents, with_documents.column("qty")
    (project.folder / "in/done").mkdir()
    for name in ("corrected.eml", "day1/invoice.txt"):
        file = project.folder / "in" / name
        if name.endswith(".txt"):
            project.run()
        file.rename(project.folder / "in/done" / file.name)
    project.run()
    assert (project.column("qty"), provider.requests) == (before, [])


@pytest.mark.exhaustive
@stored_in("documents")
@pytest.mark.parametrize("is_seen_to_leave", [True, False])
def test_a_stored_documents_name_is_a_new_record_only_once_it_has_left(with_documents, is_seen_to_leave):
    project = with_documents
    if is_seen_to_leave:
        (project.folder / "in/html.eml").unlink()
        project.run()
    project.write("in/html.eml", "Subject: Another\n\n9 from Acme")
    summary = project.run()
    assert ("html.eml (2)" in project.rows(), summary["replaced"]) == (is_seen_to_leave, not is_seen_to_leave)
