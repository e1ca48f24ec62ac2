"""The user's say in how many workers there are, and what a lack of memory looks like."""

from clindesk.jobs.job import out_of_memory
from clindesk.ui.jobs import Request
from clindesk.ui.preferences import Preferences


def test_the_chosen_number_of_cores_holds_and_is_remembered(user):
    pool = user.session.computing.pool
    user.menu("1")
    assert pool.size == Preferences().workers() == 1
    user.menu("As many as the memory and the job warrant")
    assert pool.chosen_size is Preferences().workers() is None


def test_a_lack_of_memory_is_a_message_and_not_a_logged_fault(user, qtbot):
    runner = user.session.computing
    with qtbot.waitSignal(runner.failed, timeout=60_000) as failure:
        runner.start(Request("", lambda job: bytearray(1 << 60), print))
    assert failure.args == [out_of_memory()]
