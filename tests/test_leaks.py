import pytest

from leaks import Watched


@pytest.mark.parametrize(
    ("script", "place"),
    [
        ("print(word)", "PLANTED"),
        ("open('file', 'w').write(word)", "/file"),
        ("os.system('sleep 2; :' + word)", "/proc/"),
    ],
)
def test_the_watch_sees_a_leak(script, place):
    run = Watched("python", "-c", f"import os; word = ' PLAN' + 'TED'; {script}")
    assert any(place in leak for leak in run.leaks())
    assert not run.leaks("another secret")


def test_the_watch_sees_a_command_line_inside_a_machine():
    """This machine stands in for the guest."""
    run = Watched("python", "-c", "import os; os.system('sleep 1; : only-' + 'inside')", inside=[["sh", "-c"]])
    assert "the processes of -c" in run.leaks("only-inside")
