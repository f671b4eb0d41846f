from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from extract.planning.excerpts import Excerpt
from extract.planning.part_size import PartSize, split
from extract.records import Accepted, Reason, Rejected

PIECES = st.sampled_from(["word", " ", "\n", "\n\n", "\f", ". ", "椅子。", "e\u0301", "😀", "x" * 90, "\r\n"])
TOO_LONG, ANSWERED = Rejected(Reason.TOO_LONG, []), Accepted({}, {})


def texts_of(text, size):
    return [Excerpt(text, scope).text for scope in split(text, (0, len(text)), size)]


@settings(max_examples=300)
@given(st.lists(PIECES, min_size=1, max_size=200).map("".join), st.integers(1, 400))
def test_parts_cover_any_text_once_within_their_size(text, size):
    parts = [scope.part for scope in split(text, (0, len(text)), size)]
    assert "".join(text[part.new_from : part.end] for part in parts) == text
    assert all(part.start <= part.new_from < part.end <= part.start + size for part in parts)
    assert all(part.new_from - part.start <= size / 10 for part in parts)


def test_a_text_is_cut_at_pages_before_lines_and_parts_overlap_by_whole_lines():
    pages = ["".join(f"page {page} line {line}\n" for line in range(10)) for page in range(3)]
    parts = texts_of("\f".join(pages), 200)
    assert [part.strip().rpartition("\n")[2] for part in parts] == [f"page {page} line 9" for page in range(3)]
    assert all(later.startswith(earlier.strip().rpartition("\n")[2]) for earlier, later in pairwise(parts))


def test_a_long_line_overlaps_by_sentences_and_never_by_loose_words():
    assert texts_of("a " * 70 + "end. Short one.\n" + "b " * 70, 200)[1].startswith("Short one.\nb")
    assert texts_of("a " * 80 + "\n" + "b " * 70, 200)[1].strip().startswith("b")


def test_indented_lines_stay_with_the_line_above_them():
    text = "".join(f"Item {number}\n" + "  more about it\n" * 5 for number in range(40))
    assert all(text[scope.part.new_from :].startswith("Item") for scope in split(text, (0, len(text)), 400))


def test_one_cut_off_answer_gives_the_size_for_tables_and_leaves_prose_whole():
    size, table, prose = PartSize(), "Nails 250 4.50\n" * 700, "The goods are sent by rail.\n" * 700
    size.learn(table[:400], Rejected(Reason.TRUNCATED, [], room=200), is_part=False)
    assert not size.must_split(table)
    size.learn(table, Rejected(Reason.TRUNCATED, [], room=3000), is_part=False)
    assert (size.must_split(table), size.must_split(prose), size.must_split(table[:3500])) == (True, False, False)
    first, *others = (scope.part for scope in split(prose + table, (0, len(prose + table)), 10**6, size.most_load))
    assert first.end > len(prose)
    assert all(2500 < part.end - part.start <= 3020 for part in others[:-1])


def search(size, limit):
    """Returns how many tries were refused until the size settled."""
    size.learn("a" * 150_000, TOO_LONG, is_part=False)
    refusals = 1
    while not size.is_settled:
        refusals += size.size > limit
        size.learn("a" * size.size, TOO_LONG if size.size > limit else ANSWERED, is_part=True)
    return refusals


@given(st.integers(300, 140_000))
def test_the_size_settles_near_any_limit_after_few_refusals(limit):
    assert search(size := PartSize(), limit) <= 12
    assert limit / 1.35 <= size.size <= limit


def test_a_refusal_of_a_length_that_has_worked_or_of_a_short_text_teaches_nothing():
    size = PartSize()
    size.learn("a" * 20, TOO_LONG, is_part=False)
    size.learn("a" * 9000, ANSWERED, is_part=False)
    size.learn("a" * 8000, TOO_LONG, is_part=False)
    assert (size.size, size.must_split("a" * 100_000)) == (None, False)


def test_a_learned_size_alone_never_puts_a_record_past_the_limit_of_parts():
    search(size := PartSize(), 400)
    assert (size.must_split("a" * 10_000), size.must_split("a" * 5_000_000)) == (True, False)
