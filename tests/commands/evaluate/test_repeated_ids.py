"""Which text `try` sends for an id that has two."""

import pytest


@pytest.mark.parametrize("flags", [(), ("--id", "a")])
@pytest.mark.parametrize(("on_duplicate", "sent"), [("reject", "1 from Acme"), ("last", "2 from Birch")])
def test_try_sends_the_text_that_a_run_stores(project, provider, flags, on_duplicate, sent):
    project.configure(source={"on_duplicate": on_duplicate})
    project.records([("a", "1 from Acme"), ("a", "2 from Birch")])
    project.cli("try", project.file, *flags)
    assert provider.sent() == [sent]
