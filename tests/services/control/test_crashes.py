"""No command is lost or delivered twice, wherever the daemon or a runner crashes."""

from contextlib import closing

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from agentlearnd.core.errors import UserError
from tests.support.crashing import CRASHES, World

crashes = st.none() | st.sampled_from(CRASHES)
names = st.sampled_from("abh")


class Crashing(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.world = World()

    @rule(
        kind=st.sampled_from(["follow-up", "steer", "interrupt", "resume"] * 5 + ["abandon"]),
        session=st.none() | names,
        bare=st.booleans(),
        crash=crashes,
    )
    def send(self, kind, session, bare, crash):
        self.world.send(kind, session, crash, bare and kind in ("interrupt", "resume"))

    @rule(name=names, to_project=st.booleans(), calm_steps=st.integers(0, 3), crash=st.sampled_from(CRASHES))
    def crash_within_a_delivery(self, name, to_project, calm_steps, crash):
        """Left to chance, few crashes would find a command in hand."""
        self.world.send("steer", None if to_project else name)
        self.deliver(name, [*[None] * calm_steps, crash])

    @rule(name=names, steps=st.lists(crashes, min_size=1, max_size=5))
    def deliver(self, name, steps):
        for crash in steps:
            self.world.agents[name].step(crash)
            self.world.check()

    @rule(name=names, state=st.sampled_from(["running", "idle"]), crash=crashes)
    def turn(self, name, state, crash):
        self.world.agents[name].turn(state, crash)

    @rule(name=names, crash=crashes)
    def ask_and_decide_twice(self, name, crash):
        self.world.agents[name].ask()
        for decision in self.world.agents[name].view()["decisions"]:
            self.world.issue("decide", crash, id=decision["id"], choice="allow")
            if crash != "daemon before the commit":
                with pytest.raises(UserError, match="already"):
                    self.world.issue("decide", id=decision["id"], choice="allow")

    @rule(name=st.sampled_from("ab"), method=st.sampled_from(["claim", "begin", "settle", "run_ended", "stopped"]))
    def write_as_an_old_generation(self, name, method):
        runner = self.world.agents[name]
        runner.view()  # The daemon notices a dead runner when it looks.
        key = runner.command["id"] if runner.command else "r-0"
        if runner.old_generations and (method != "settle" or runner.next in (runner.deliver, runner.settle)):
            outcome = "completed" if method == "run_ended" else "failed"
            with pytest.raises(UserError, match="no longer drives"):
                runner.call(method, generation=runner.old_generations[-1], id=key, outcome=outcome, reason="late")

    @invariant()
    def receipts_tell_the_truth(self):
        self.world.check()

    def teardown(self):
        with closing(self.world):
            self.world.drain()


TestCrashing = pytest.mark.integration(Crashing.TestCase)
# No shrinking: it takes minutes on a real database.
TestCrashing.settings = settings(max_examples=30, stateful_step_count=20, phases=[Phase.generate])


@pytest.mark.parametrize("crash", CRASHES)
@pytest.mark.parametrize("name", "ah")
def test_a_crash_at_each_step_of_one_delivery(name, crash):
    steps = ("claim", "begin", "deliver", "settle") if name == "a" else ("take", "deliver", "settle")
    ends = {}
    for struck in steps:
        with closing(World()) as world:
            world.drain()
            world.send("steer", name)
            for step in steps:
                world.agents[name].step(crash if step == struck else None)
            world.drain()
            (sent,) = world.acknowledged
            ends[struck] = (world.receipts()[sent]["state"], world.delivered[sent])
    expected = dict.fromkeys(steps, ("accepted", 1))
    if name == "h" or crash == "deliverer":  # A runner that lives through the crash leaves no doubt.
        expected["deliver"] = ("uncertain", 1)
        if crash != "daemon before the commit":
            expected[steps[-3]] = ("uncertain", 0)
        else:
            expected["settle"] = ("uncertain", 1)
    assert ends == expected
