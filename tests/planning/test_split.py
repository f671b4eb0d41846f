from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from extract.planning.part_size import PartSize
from extract.planning.split import split
from extract.records import Accepted, Reason, Rejected

PIECES = st.sampled_from(["word", " ", "\n", "\n\n", "\f", ". ", "椅子。", "e\u0301", "😀", "x" * 90, "\r\n"])
TOO_LONG, ANSWERED = Rejected(Reason.TOO_LONG, []), Accepted({}, {})


def texts_of(text, size):
    return [text[part.start : part.end] for part in split(text, (0, len(text)), size)]


@settings(max_examples=300)
@given(st.lists(PIECES, min_size=1, max_size=200).map("".join), st.integers(1, 400))
def test_parts_cover_any_text_once_within_their_size(text, size):
    parts = list(split(text, (0, len(text)), size))
    assert "".join(text[part.new_from : part.end] for part in parts) == text
    assert all(part.start <= part.new_from < part.end <= part.start + size for part in parts)
    assert all(part.new_from - part.start <= size / 10 for part in parts)


def test_it_cuts_at_pages_before_lines_and_repeats_whole_lines():
    pages = ["".join(f"page {page} line {line}\n" for line in range(10)) for page in range(3)]
    parts = texts_of("\f".join(pages), 200)
    assert [part.strip().rpartition("\n")[2] for part in parts] == [f"page {page} line 9" for page in range(3)]
    assert all(later.startswith(earlier.strip().rpartition("\n")[2]) for earlier, later in pairwise(parts))


def test_a_long_line_overlaps_by_sentences_and_never_by_loose_words():
    assert texts_of("a " * 70 + "end. Short one.\n" + "b " * 70, 200)[1].startswith("Short one.\nb")
    assert texts_of("a " * 80 + "\n" + "b " * 70, 200)[1].strip().startswith("b")


def test_indented_lines_stay_with_the_line_above_them():
    text = "".join(f"Item {number}\n" + "  more about it\n" * 5 for number in range(40))
    assert all(text[part.new_from :].startswith("Item") for part in split(text, (0, len(text)), 400))


def test_a_size_from_cut_off_answers_needs_a_second_record():
    size, cut_off = PartSize(), Rejected(Reason.TRUNCATED, [], room=5000)
    size.learn("a", 10_000, cut_off, is_part=False)
    size.learn("short", 400, Rejected(Reason.TRUNCATED, [], room=200), is_part=False)
    assert (size.must_split(10_000), size.is_trial(10_000)) == (False, True)
    size.learn("b", 10_000, cut_off, is_part=False)
    assert (size.must_split(10_000), size.size) == (True, 5000)


def search(size, limit):
    """Returns how many tries were refused until the size settled."""
    size.learn("a", 150_000, TOO_LONG, is_part=False)
    refusals = 1
    while not size.is_settled:
        refusals += size.size > limit
        size.learn("a", size.size, TOO_LONG if size.size > limit else ANSWERED, is_part=True)
    return refusals


@given(st.integers(300, 140_000))
def test_the_size_settles_near_any_limit_after_few_refusals(limit):
    assert search(size := PartSize(), limit) <= 12
    assert limit / 1.35 <= size.size <= limit


def test_a_refusal_of_a_length_that_has_worked_or_of_a_short_text_teaches_nothing():
    size = PartSize()
    size.learn("a", 20, TOO_LONG, is_part=False)
    size.learn("a", 9000, ANSWERED, is_part=False)
    size.learn("a", 8000, TOO_LONG, is_part=False)
    assert (size.size, size.must_split(100_000)) == (None, False)


def test_a_learned_size_alone_never_puts_a_record_past_the_limit_of_parts():
    search(size := PartSize(), 400)
    assert (size.must_split(10_000), size.must_split(5_000_000)) == (True, False)
