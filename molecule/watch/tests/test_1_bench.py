import json
import signal
import subprocess
import sys

from leaks import Watched, plant_sudo_password

SMALL = ["--quick", "--size=32MiB", "--seconds=2"]


def leftovers(twin):
    running = "pgrep -l '^(fio|iperf3)$'; ls -A /run/mountwright-bench /srv/pool/work | grep -v :$"
    return "".join(twin.host(name).run(running).stdout.strip() for name in ("store-1", "spark-02", "spark-03"))


def test_a_share_without_room_is_refused_and_no_secret_shows(twin, tmp_path):
    plant_sudo_password(twin)
    run = Watched("mountwright", "bench", "-i", twin.inventory, "--quick", f"--output={tmp_path}/none")
    assert (run.code, list(tmp_path.iterdir()), leftovers(twin), run.leaks()) == (1, [], "", set())
    assert "Lower --size" in " ".join(run.output.split())


def test_other_verbs_that_need_a_share_show_no_secret(twin):
    for verb in ("export kubernetes", "export slurm", "usage"):
        run = Watched("mountwright", *verb.split(), "-i", twin.inventory)
        assert (run.code, run.leaks()) == (0, set()), run.output


def test_the_client_behind_a_slow_link_is_named(twin, tmp_path):
    throttled = twin.host("spark-03")
    throttled.check_output("tc qdisc add dev eth1 root netem rate 4mbit")
    try:
        result = twin.mountwright("bench", *SMALL, f"--output={tmp_path}/slow")
    finally:
        throttled.check_output("tc qdisc del dev eth1 root")
    assert (result["exit"], result["emulated"], leftovers(twin)) == (0, True, ""), result["failures"]
    assert len(result["tests"]) == 2 * 8 + 2 * 2 + 3
    assert all(test["total"]["worst_ms"] >= test["total"]["p999_ms"] > 0 for test in result["tests"])
    assert [each for each in result["findings"] if each.startswith("spark-03 is the slow") and "its link" in each]
    assert json.loads((tmp_path / "slow.json").read_text())["tests"] == result["tests"]
    assert "Emulated" in (tmp_path / "slow.html").read_text()


def test_ctrl_c_leaves_nothing(twin, tmp_path):
    words = [sys.executable, "-m", "mountwright", "bench", f"--inventory={twin.inventory}", *SMALL, "--seconds=600"]
    with subprocess.Popen(words, cwd=tmp_path, stdin=subprocess.DEVNULL) as bench:
        try:
            twin.host("spark-02").check_output("timeout 400 sh -c 'until pgrep -f [t]ime_based; do sleep 2; done'")
        finally:
            bench.send_signal(signal.SIGINT)
        assert bench.wait(400) == 1
    assert (leftovers(twin), list(tmp_path.iterdir())) == ("", [])
