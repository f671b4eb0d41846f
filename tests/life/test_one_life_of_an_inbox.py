"""A life with `[kinds]` and matches that is written out, as a failure of the random ones prints it."""

import pytest

from tests.life.inbox.machine import EFFECTS


@pytest.mark.kills
def test_every_rule_has_its_effect_on_documents_and_matches_in_one_life(new_life_of_an_inbox, effects):
    life = new_life_of_an_inbox()
    troubles = {"A": "as other", "B": "invalid", "G": "as a wrong kind", "all": "small context"}
    letters = ["A1 B1 F1 G1 D1", "C1"]
    life.begin(on_missing="delete", kinds=["invoices"], many=True, required=True, letters=letters, troubles=troubles)
    for chapter in (review, change_the_pipeline, change_the_papers, change_the_master, leave_and_erase):
        chapter(life)
        life.load_warehouse()
    assert [name for name in EFFECTS if not effects[name]] == []


def review(life):
    life.send_out(id="a.txt#2")
    life.review_other(at=0, kind="invoices")
    life.take_back(line=0, decision="qty", kill_at=20)
    life.take_back(line=0, decision="other")
    life.review(id="a.txt#4", decision="dismiss")
    life.review(id="a.txt#5", decision="match")
    life.review(id="b.txt#1", decision="retry")
    life.run_and_be_stopped(flags="", after=1, by="kill")
    life.run_again_after_a_kill(flags="", kill_at=60)
    life.run_one(flags="--refresh", id="a.txt", troubles={"A": "as other", "B": "as other", "all": "gap"})
    life.review(id="a.txt#1", decision="item's match")


def change_the_pipeline(life):
    life.add_or_remove_credit_notes()
    life.review(id="a.txt#6", decision="qty")
    life.review(id="a.txt#3", decision="dismiss")
    life.load_warehouse()
    life.add_or_remove_credit_notes(limit=0)
    life.write_file(path="c.eml", letter="E1 C1")
    life.add_field(kind="invoices")
    life.add_or_remove_credit_notes(limit=0)
    life.run_on_a_budget(flags="--fill", dollars=3)
    life.drop_table(kind="invoices")


def change_the_papers(life):
    edits = [("edit", 0, "A"), ("remove", 1, "A"), ("remove", 2, "A")]
    life.edit_papers_and_run(path="a.txt", edits=edits, troubles={"A": "as other"})
    life.edit_papers_and_run(
        path="a.txt", edits=[("add", 0, "B"), ("edit", 1, "A"), ("add", 0, "G"), ("repeat", 0, "A")]
    )


def change_the_master(life):
    life.spoil_master_for_a_night(name="vendor", fault="missing")
    life.change_master(name="vendor", change="lose", at=1)
    life.change_master(name="product", change="rename", at=1)
    life.run_with_limit(flags="", limit=0)
    life.change_master(name="vendor", change="restore")
    life.change_master(name="vendor", change="repeat", at=0)
    life.run(flags="--refresh")


def leave_and_erase(life):
    life.move_file(path="b.txt", to="done/a.txt")
    life.miss_a_night(path="a.txt")
    life.run()
    life.forget(id="a.txt", kill_at=10)
