"""What runs next, on a clock that the test moves."""

from types import SimpleNamespace

import pytest

from agent.runtime import cores
from agent.runtime.scheduler import Lane, Priority, Scheduler, Step, Ticket


class Machine:
    def __init__(self, free):
        self.free, self.time = free, 100.0
        self.scheduler = Scheduler(lambda: self.free, lambda: self.time)
        self.lanes = []

    def add(self, owner, due_in=2, priority=Priority.COMMITTED, lane=None, stage=0):
        if lane is None:
            self.lanes.append(lane := Lane(2, stage))
            self.scheduler.open(lane)
        self.scheduler.add(step := Step(Ticket(owner, priority, self.time + due_in), lane))
        return step

    def start(self):
        return [s for lane in self.lanes if not lane.running and (s := self.scheduler.start(lane))]

    def run(self, seconds=0.1, rest=0.05):
        """The owners of the steps that ran side by side."""
        steps = self.start()
        self.time += seconds
        for step in steps:
            self.scheduler.finish(step)
        self.time += rest
        return [step.ticket.owner for step in steps]


def test_the_cores_go_to_what_is_due_first_then_to_drafts_and_last_to_idle_work():
    machine = Machine(2)
    machine.add("partial", -50, Priority.BACKGROUND)
    machine.add("draft", 1.5, Priority.DRAFT)
    machine.add("first sound")
    machine.add("running out", 0.2)
    order = [machine.run() for _ in range(4)]
    assert order == [["running out"], ["first sound"], ["draft"], ["partial"]]


@pytest.mark.parametrize("is_same_model", [True, False])
def test_nothing_less_urgent_comes_between_two_steps_of_a_reply(is_same_model):
    machine = Machine(2)
    first = machine.add("first")
    machine.add("second", 3, lane=first.lane if is_same_model else None)
    assert machine.run(rest=0.005) == ["first"] and machine.start() == []
    machine.scheduler.add(Step(first.ticket, first.lane))
    assert [machine.run(), machine.run()] == [["first"], ["second"]]


@pytest.mark.parametrize(("in_hand", "owner"), [(-0.1, "playing"), (1, "late")])
def test_a_reply_that_is_running_out_goes_before_a_late_first_sound(in_hand, owner):
    machine = Machine(2)
    machine.add("late", -5)
    machine.add("playing", in_hand).ticket.is_playing = True
    assert machine.run() == [owner]


def test_a_clause_is_spoken_before_the_next_is_written():
    machine = Machine(2)
    machine.add("writing", stage=1)
    machine.add("speaking", stage=2)
    assert machine.run() == ["speaking"]


@pytest.mark.parametrize(("free", "threads"), [(1, [1]), (2, [2]), (4, [2, 2])])
def test_threads_follow_the_cores_that_are_free(free, threads):
    machine = Machine(free)
    machine.add("a"), machine.add("b", 3)
    assert [step.threads for step in machine.start()] == threads


def test_an_owner_with_endless_overdue_work_takes_turns_with_another():
    machine = Machine(2)
    lane = machine.add("flood", -60).lane
    for _ in range(50):
        machine.add("flood", -60, lane=lane)
    machine.add("other", -1, lane=lane)
    assert [machine.run(0.5) for _ in range(6)] == 5 * [["flood"]] + [["other"]]


def test_a_late_first_sound_is_finished_before_the_next_is_begun():
    machine = Machine(2)
    lane = machine.add("second", -1).lane
    for _ in range(4):
        machine.add("first", -2, lane=lane)
    assert [machine.run(0.5) for _ in range(5)] == 4 * [["first"]] + [["second"]]


def test_only_work_that_callers_wait_for_counts_as_load():
    machine = Machine(2)
    machine.add("a"), machine.add("b", priority=Priority.BACKGROUND)
    for _ in range(3):
        machine.run(1)
    assert machine.scheduler.spent_s == 1


def test_a_core_counts_as_taken_once_another_program_has_kept_it_busy(monkeypatch):
    clock = SimpleNamespace(now=0, others=0)
    monkeypatch.setattr(cores, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(cores, "_usable", lambda: [0, 1])
    monkeypatch.setattr(cores.FreeCores, "_others_s", lambda self: clock.others)
    free, seen = cores.FreeCores(), []
    for used in (0.1, 1, 0.1, 0.6, 0.6, 2, 0):
        clock.now, clock.others = clock.now + 1, clock.others + used
        seen.append(free())
    assert seen == [2, 2, 2, 2, 1, 1, 2]
