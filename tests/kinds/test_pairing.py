"""Which earlier document a new one is."""

import pytest

from extract.kinds.pairing import Version, paired


def versions(*texts):
    return [Version(text.split()[0], str(page), text, text) for page, text in enumerate(texts, 1)]


ONE, TWO, THREE = (f"invoice I-{n} of Acme dated 2026-03-0{n} for {n}0.00" for n in (1, 2, 3))


@pytest.mark.parametrize(
    ("old", "new", "numbers"),
    [
        pytest.param([ONE, TWO], [TWO, ONE], [2, 1], id="moved"),
        pytest.param([ONE, ONE], [TWO, ONE], [None, 2], id="a copy keeps its own pages"),
        pytest.param([ONE, TWO], [ONE, TWO.replace("20.00", "25.00")], [1, 2], id="edited"),
        pytest.param([ONE, TWO], [ONE, THREE], [1, None], id="another invoice of the same vendor in its place"),
        pytest.param([ONE, "credit C-1"], [THREE, "credit C-1"], [1, 2], id="the only one of its kind is replaced"),
        pytest.param([ONE], [ONE.replace("invoice", "credit")], [None], id="a changed one of another kind"),
    ],
)
def test_a_document_keeps_its_number_only_if_it_is_the_same_one(old, new, numbers):
    pairs = paired(dict(enumerate(versions(*old), 1)), versions(*new))

    assert [pairs.get(at) for at in range(len(new))] == numbers


def test_a_copy_that_had_gone_does_not_take_the_place_of_one_that_is_there():
    there, gone = versions(ONE, ONE)

    assert paired({1: there, 2: gone._replace(text=None)}, versions("credit C-1", ONE)) == {1: 1}


def test_an_edited_document_with_a_persons_kind_is_not_taken_for_the_only_one_of_the_models_kind():
    edited, junk = versions(ONE, "other newsletter")
    (new,) = versions(ONE.replace("10.00", "15.00"))

    assert paired({1: edited._replace(kind=None), 2: junk}, [new._replace(kind="other")]) == {0: 1}
