"""A life with `many = true` that is written out, as a failure of the random ones prints it."""

import pytest

from tests.life.many.machine import EFFECTS


@pytest.mark.kills
def test_every_rule_has_its_effect_on_items_in_one_life(new_life_with_many, effects):
    life = new_life_with_many()
    texts = ["A1 B1 C1 D1 E1", "C1 B1 B1 D1", ""]
    life.begin(on_missing="delete", fields=["city", "items"], letters=texts, troubles={"C": "invalid", "D": "slip"})
    for chapter in (review, change_the_lines, change_the_schema, review_lists, leave_and_erase):
        chapter(life)
        life.load_warehouse()
    assert [name for name in EFFECTS if not effects[name]] == []


@pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)
@pytest.mark.parametrize("layout", ["cards", "prose"])
@pytest.mark.quick_cases(1)
def test_items_on_several_lines_or_in_a_paragraph_go_through_the_same_edits(new_life_with_many, effects, layout):
    life = new_life_with_many(layout)
    life.begin(on_missing="keep", fields=["city"], letters=["A1 B1 C1 D1 E1"], troubles={"C": "invalid"})
    life.review(id="a.txt#2", action="dismiss")
    edits = [("move", 0, "D"), ("repeat", 2, "A"), ("edit", 5, "A")]
    life.edit_reviewed_file(path="a.txt", edits=edits, troubles={"C": "slip"})
    assert effects["correction outlived a new list"] == effects["dismissal outlived a new list"] == 1


def review(life):
    life.take_back(line=2, action="accept", edit=["qty"], kill_at=20)
    life.take_back(line=2, action="retry")
    life.take_back(line=1, action="dismiss")
    life.review(id="b.txt#1", action="dismiss")
    life.review(id="b.txt#4", action="retry")
    life.run_with_limit(flags="", limit=0)
    life.run_again_after_a_kill(flags="", kill_at=30)
    life.fill_own_column()


def change_the_lines(life):
    life.edit_lines(path="a.txt", edits=[("move", 0, "D"), ("remove", 4, "A"), ("add", 0, "G")])
    life.run(troubles={"D": "overlooked"})
    life.edit_reviewed_file(path="a.txt", edits=[("edit", 2, "A"), ("add", 0, "E")], troubles={"A": "cut off"})
    life.run_one(flags="--refresh", id="a.txt")
    life.write_file(path="b.txt", letter="B1 F1 B1 D1")
    life.run_and_be_stopped(flags="", after=1, by="kill")
    life.write_file(path="c.txt", letter="B1 F1 B1 D1")
    life.run()


def change_the_schema(life):
    life.add_or_remove_field(name="place")
    life.run(flags="--fill", troubles={"D": "invalid"})
    life.run(flags="--fill")
    life.rename_field(names=("city", "town"), kill_at=20)
    life.run(flags="--refresh", troubles={"E": "invalid"})
    life.run_plainly_or_retry(flags="--retry-rejected")


def review_lists(life):
    life.write_file(path="a.txt", letter="")
    life.run()
    life.add_item(id="a.txt")
    life.review_reject(id="a.txt#1", action="dismiss")
    life.write_file(path="c.txt", letter="E1")
    life.run(troubles={"E": "cut off"})
    life.review_reject(id="c.txt", action="retry")
    life.run(troubles={"E": "cut off"})
    life.review_reject(id="c.txt", action="dismiss")


def leave_and_erase(life):
    life.miss_a_night(path="a.txt")
    life.run()
    life.forget(id="b.txt", kill_at=10)
    life.run()
