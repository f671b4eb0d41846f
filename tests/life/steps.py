"""The steps that a life has with any pipeline: its files change, it runs, and a record is forgotten."""

from functools import wraps
from itertools import cycle

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule

from tests.life.team import no_credit

PATHS = st.runner().flatmap(lambda life: st.sampled_from(life.paths))
LETTERS = st.runner().flatmap(lambda life: life.letters)
SETTINGS = st.sampled_from(["keep", "delete", "mark", "keep"])
TROUBLES = st.runner().flatmap(lambda life: life.troubles)
FLAGS = st.sampled_from(["", "--fill", "--refresh"])
# Most commands end before the last of these.
KILLS = st.sampled_from([*[None] * 120, *range(1, 80)])
STOPS = {"after": st.sampled_from([0, 1, 0, 2]), "by": st.sampled_from(["kill", "no credit"])}
# The rules that may follow any other, each with its arguments.
AFTERWARDS = st.one_of(
    st.tuples(st.just(name), st.fixed_dictionaries(arguments))
    for name, arguments in [
        (None, {}),
        ("run", {"flags": FLAGS}),
        ("run", {"flags": FLAGS, "troubles": TROUBLES}),
        ("run", {"flags": st.just("--fill"), "troubles": st.sampled_from([dict.fromkeys("ABC", "cut off"), {}])}),
        ("run_with_limit", {"flags": FLAGS, "limit": st.integers(0, 1)}),
        ("run_and_be_stopped", {"flags": FLAGS, **STOPS}),
        ("run_again_after_a_kill", {"flags": FLAGS, "kill_at": st.sampled_from(range(1, 100))}),
        ("load_warehouse", {}),
    ]
)


def one_of(choices):
    """Draws from what a function finds in the life so far. The value is plain, so the step can be printed."""
    return st.runner().flatmap(lambda life: st.sampled_from(sorted(choices(life))))


def step(when=None, register=rule, **strategies):
    """A rule that is written down, and after which the table is checked. `when` is its precondition.

    Hypothesis leaves some rules out of each life. So that no life lacks runs and loads, one may follow any rule.
    """

    def decorate(method):
        @wraps(method)
        def played(life, then=(None, {}), **arguments):
            shown = ", ".join(f"{name}={value!r}" for name, value in sorted(arguments.items()))
            life.steps.append(f"life.{method.__name__}({shown})")
            life.effects["steps"] += 1
            try:
                method(life, **arguments)
                life.check_table()
            except Exception as failure:
                failure.add_note("\n    ".join(["To play this life again:", *life.steps]))
                raise
            if then[0]:
                getattr(life, then[0])(**then[1])

        then = {} if method.__name__.startswith(("run", "begin", "load")) else {"then": AFTERWARDS}
        return register(**strategies, **then)(precondition(when)(played) if when else played)

    return decorate


class AnyLife(RuleBasedStateMachine):
    """A subclass has a `model` and a `new_endpoint`, and strategies for `letters` and `troubles`.

    It gives `ids_to_name`, `_run`, `_load` and `check_table`.
    """

    paths = ("a.txt", "b.txt", "c.txt", "done/a.txt", "done/b.txt")

    def __init__(self, team, provider, effects):
        super().__init__()
        self.team, self.provider, self.effects = team, provider, effects
        self.steps = []
        self.files, self.removed = {}, {}
        self.unused_letters = cycle("MNOPQRSTUVWXYZ")
        self.night = 0

    # The source.

    @step(path=PATHS, letter=LETTERS, keep_time=st.booleans())
    def write_file(self, path, letter, keep_time=False):
        self._put(path, letter, keep_time)

    @step(lambda life: life.files, path=one_of(lambda life: life.files), to=PATHS)
    def move_file(self, path, to):
        if not self._is_unclear(to, self.files[path]):
            self.team.move(path, to)
            self.files[to] = self.files.pop(path)

    @step(lambda life: life.files, path=one_of(lambda life: life.files))
    def remove_file(self, path):
        self.team.remove(path)
        self.removed[path] = self.files.pop(path)

    @step(lambda life: life.removed, path=one_of(lambda life: life.removed))
    def put_back_earlier_file(self, path):
        self._put(path, self.removed[path])

    @step(lambda life: life.files, path=one_of(lambda life: life.files), letter=st.none() | LETTERS)
    def miss_a_night(self, path, letter=None):
        """The file comes back as it was, or with another text."""
        self.team.remove(path)
        before = self.files.pop(path)
        self._run("")
        self._put(path, before if letter is None else letter)

    @step(on_missing=SETTINGS)
    def set_on_missing(self, on_missing):
        self.model.on_missing = on_missing
        self._write_pipeline()

    def _is_unclear(self, path, letter):
        """Whether nobody could tell which file is a forgotten record's, if this one had this text.

        That is so where its file gets another record's text, or where it was edited and its old text turns up again.
        """
        return path in self.model.passed_over or any(
            path == its_path or (letter == its_letter and self.files.get(its_path, letter) != letter)
            for its_letter, its_path in self.model.forgotten.values()
        )

    def _put(self, path, letter, keep_time=False):
        if self._is_unclear(path, letter):
            letter = self._unused_letter(path)
        self.team.put(path, letter, keep_time=keep_time)
        self.removed |= {path: self.files[path]} if path in self.files and self.files[path][:1] < "M" else {}
        self.files[path] = letter

    def _unused_letter(self, path):
        return next(self.unused_letters)

    # Runs.

    @step(flags=FLAGS, troubles=TROUBLES)
    def run(self, flags="", troubles=None):
        self._run(flags, troubles)

    @step(flags=st.sampled_from(["", "", "--retry-rejected", "--fill --retry-rejected"]), troubles=TROUBLES)
    def run_plainly_or_retry(self, flags="", troubles=None):
        self._run(flags, troubles)

    @step(flags=FLAGS, limit=st.integers(0, 2))
    def run_with_limit(self, flags, limit):
        self._run(flags, limit=limit)

    @step(lambda life: life.model.records, flags=FLAGS, id=one_of(lambda life: life.ids_to_name()), troubles=TROUBLES)
    def run_one(self, flags, id, troubles=None):
        self._run(flags, troubles, id=id)

    @step(flags=FLAGS, **STOPS)
    def run_and_be_stopped(self, flags, after, by):
        self._run(flags, stop=(after, by))

    @step(flags=FLAGS, kill_at=st.sampled_from(range(1, 100)))
    def run_again_after_a_kill(self, flags, kill_at):
        self._run(flags, kill_at=kill_at)

    def _give_a_run(self, flags, troubles, limit, id, stop, kill_at):
        """Returns the night's endpoint, the result unless a request was the end, and whether a statement was."""
        team, (stop_after, stopped_by) = self.team, stop
        self.night += 1
        stopping = team.kill if stopped_by == "kill" else no_credit
        self.provider.script = endpoint = self.new_endpoint(self.night, troubles or {}, stop_after, stopping)
        words = ["run", team.file, "--allow-missing", "--json", *flags.split()]
        words += ["--id", id] * (id is not None)
        result, was_killed = None, False
        if stopped_by == "kill":
            team.in_a_process(*words)
        else:
            was_killed = bool(kill_at) and team.in_a_process(*words, kill_at_statement=kill_at)
            # The limit is only for the run after the kill, which may so leave the rest of the work to later steps.
            result = team.cli(*words, *["--limit", limit] * (limit is not None), exit_code=None)
        self.provider.sent()
        self.effects[f"run stopped by {stopped_by}"] += endpoint.has_stopped
        self.effects["run killed at a statement"] += was_killed
        return endpoint, result, was_killed

    # All else that a team does.

    @step(lambda life: len(life.model.forgotten) < 2, id=one_of(lambda life: life.model.records), kill_at=KILLS)
    def forget(self, id, kill_at=None):
        self._forget(id, kill_at)

    def _forget(self, id, kill_at):
        result = self._give("forget", self.team.file, id, kill_at=kill_at, exit_code=None)
        assert result.exit_code == 0 or (result.exit_code == 3 and "has the same text" in result.output), result.output
        self.model.forget(id)

    @step()
    def load_warehouse(self):
        self._load()

    def _give(self, *words, kill_at, exit_code=0):
        """A command that was killed is given again."""
        if kill_at and self.team.in_a_process(*words, kill_at_statement=kill_at):
            self.effects[f"{words[0]} command killed"] += 1
        return self.team.cli(*words, exit_code=exit_code)
