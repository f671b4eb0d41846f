"""How one value gets its match: free if its name is just one entry's, and else by a model's answer."""

from collections.abc import Iterable

from extract.matching.context import clues_for, context_of, namesakes_among
from extract.matching.master import Entry
from extract.matching.masters import Masters
from extract.matching.mentions import Mention
from extract.matching.names import are_equal
from extract.matching.question import MOST_CANDIDATES, Question, basis_of, in_words, question_about
from extract.records import Problem, Rejected
from extract.store.db import How
from extract.store.rows import Tie
from extract.text import digest, dump_json, excerpt
from extract.wording import flag

_RIVAL = "It was matched with this entry, which has left the table"


def first_look(
    mention: Mention,
    masters: Masters,
    favoured: Entry | None = None,
    earlier: Iterable[Tie] = (),
    before: Tie | None = None,
) -> tuple[Tie, Question | None]:
    """Return a value's tie, which waits if it has a question. The `favoured` entry is the first candidate.

    A question of one of the `earlier` ties is not made again. It stands, whichever entry is favoured by now.
    `before` is the tie that this very value had.
    """
    master, value, tie = masters.of(mention.path), mention.value, Tie(mention.path, mention.value, How.NONE)
    equal = master.equal_to(value)
    rival = _chosen_over(equal[0], before) if before and len(equal) == 1 else ""
    if len(equal) == 1 and not rival:
        return tied(tie, How.EQUAL, equal[0], masters), None
    nearest = masters.nearest(master, value)
    if masters.leaves_out_namesakes(master, value):
        nearest = masters.nearest(master, value, clues_for(mention))
    of_the_rival = [(_RIVAL, rival)] * bool(rival)
    context = context_of(mention, master.columns, nearest) + of_the_rival
    tie = tie._replace(context=in_words(context))
    basis = basis_of(value, tie.context, nearest)
    for old in earlier:
        if old.question and old.question.startswith(basis) and (old.question == basis or _holds(old, masters, tie)):
            return tie._replace(how=How.WAITING, question=old.question), None
    if not (favoured or nearest):
        return tied(tie, How.NONE, None, masters), None
    if favoured:
        nearest = list(dict.fromkeys([favoured, *nearest]))[:MOST_CANDIDATES]
        context = context_of(mention, master.columns, nearest) + of_the_rival
        basis += digest(dump_json([favoured, in_words(context)]))
    question = question_about(mention.field, value, context, nearest, master.columns, basis)
    return tie._replace(how=How.WAITING, question=question.id), question


def _chosen_over(entry: Entry, before: Tie) -> str:
    """Return the entry that a model or a person preferred to this one, which is now the only one of its name.

    Acme in Hamburg does not become Acme in Berlin by leaving the table.
    """
    if earlier := before.context.partition(f"{_RIVAL}: ")[2]:
        return "" if earlier == entry.shown else earlier
    is_another = before.entry_id != entry.id and before.entry != entry.shown
    was_a_rival = before.how is How.PERSON or are_equal((before.entry or "").partition(" | ")[0], entry.name)
    return (before.entry or "") if is_another and was_a_rival and before.how is not How.EQUAL else ""


def _holds(old: Tie, masters: Masters, new: Tie) -> bool:
    """Whether a model has answered, with an entry that is as it was. One that was favoured may have changed."""
    return old.how in (How.MODEL, How.NONE) and has_its_entry(old._replace(path=new.path), masters)


def has_its_entry(tie: Tie, masters: Masters) -> bool:
    """Whether a tie has no entry, or one that the master table still has with the same texts."""
    entry = masters.of(tie.path).get(tie.entry_id) if tie.entry_id else None
    return tie.entry == (entry and entry.shown)


def is_sure_to_stay(tie: Tie, masters: Masters) -> bool:
    """Whether a tie is right for today's master table, as far as that shows without its row."""
    master = masters.of(tie.path)
    if not has_its_entry(tie, masters):
        return False
    if len(equal := master.equal_to(tie.value)) == 1 or tie.how is How.EQUAL:
        return tie.how is How.EQUAL and [entry.id for entry in equal] == [tie.entry_id]
    if not (nearest := masters.nearest(master, tie.value)):
        return tie.question is None
    is_the_same_question = tie.question == basis_of(tie.value, tie.context, nearest)
    return is_the_same_question and not masters.leaves_out_namesakes(master, tie.value)


def meanwhile(tie: Tie, before: Tie, masters: Masters) -> Tie:
    """Give a tie that waits the entry which a model chose `before`, if only its other candidates have changed."""
    is_a_models = before.entry_id and before.how in (How.MODEL, How.WAITING)
    is_asked_anew = tie.how is How.WAITING and before.context == tie.context
    if not (is_a_models and is_asked_anew and has_its_entry(before, masters)):
        return tie
    twins = namesakes_among(masters.nearest(masters.of(tie.path), tie.value))
    is_in_doubt = any(entry.id == before.entry_id for entry in twins)
    return tie if is_in_doubt else tie._replace(entry_id=before.entry_id, entry=before.entry)


def answered(tie: Tie, answer: Entry | Rejected | None, masters: Masters) -> Tie:
    """Return a tie that has waited, now that a model has chosen an entry or none, or all of them have failed."""
    if not isinstance(answer, Rejected):
        return tied(tie, How.MODEL if answer else How.NONE, answer, masters)
    problem = (
        f'no model could say which entry "{excerpt(tie.value, 80)}" is ({answer.with_reason.rstrip(".")}). '
        f"Give its match in a review, or ask again with {flag('--retry-rejected')}"
    )
    return tie._replace(how=How.FAILED, entry_id=None, entry=None, problem=problem)


def tied(tie: Tie, how: How, entry: Entry | None, masters: Masters) -> Tie:
    if entry:
        return tie._replace(how=how, entry_id=entry.id, entry=entry.shown)
    problem = (
        f'"{excerpt(tie.value, 80)}" has no match in the master table, and one is required. '
        "Add it to that table and run again, or give its match in a review"
    )
    return tie._replace(how=how, entry_id=None, entry=None, problem=problem if masters.is_required(tie.path) else None)


def faults_in(ties: Iterable[Tie]) -> list[Problem]:
    """Return why a row with these ties is an `unmatched` reject. That is not known while one of them waits."""
    ties = list(ties)
    return [] if waits(ties) else [Problem(tie.problem, tie.path) for tie in ties if tie.problem]


def waits(ties: Iterable[Tie]) -> bool:
    return any(tie.how is How.WAITING for tie in ties)
