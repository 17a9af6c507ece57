import pytest

from ansible_collections.mountwright.storage.plugins.plugin_utils.core.ssh import Endpoint, is_switched_off

CONNECT = "ssh: connect to host spark-01 port 22: "


@pytest.mark.parametrize(
    "said",
    [
        f"{CONNECT}Connection timed out",
        f"{CONNECT}No route to host",
        f"{CONNECT}Operation timed out",  # macOS, the BSDs and musl
        f"{CONNECT}Host is down",  # macOS, once ARP has failed
        f"{CONNECT}Host is unreachable",  # musl
        "channel 0: open failed: connect failed: Operation timed out\r\nstdio forwarding failed",
        "ssh: Could not resolve hostname spark-01.local: Name or service not known",
        "ssh: Could not resolve hostname spark-01.local: nodename nor servname provided, or not known",
    ],
)
def test_silence_is_off_in_any_wording(said):
    assert is_switched_off(said)


@pytest.mark.parametrize(
    "said",
    [
        f"{CONNECT}Connection refused",
        f"{CONNECT}Network is unreachable",  # the controller's own network
        "Connection timed out during banner exchange",  # it is on, and hangs
        "kex_exchange_identification: read: Operation timed out",
        "ssh: Could not resolve hostname spark-01: nodename nor servname provided, or not known",
        "admin@spark-01: Permission denied (publickey).",
        "Host key verification failed.",
    ],
)
def test_anything_else_is_to_be_put_right(said):
    assert not is_switched_off(said)


@pytest.mark.parametrize(
    ("ssh_does", "is_open", "answers"),
    [("exit 0", True, True), ("exit 0", False, False), ("exit 255", True, False), ("exec sleep 30", True, False)],
)
def test_an_open_connection_counts_only_if_the_host_answers_on_it(tmp_path, ssh_does, is_open, answers):
    (ssh := tmp_path / "ssh").write_text(f"#!/bin/sh\n{ssh_does}\n")
    ssh.chmod(0o700)
    settings = {"ssh_executable": str(ssh), "control_path_dir": str(tmp_path), "host": "spark-01"}
    endpoint = Endpoint.of({f"ansible_{name}": value for name, value in settings.items()})
    assert endpoint.control_path.startswith(f"{tmp_path}/")
    if is_open:
        open(endpoint.control_path, "w").close()
    assert endpoint.answers_on_open_connection(30 if answers else 0.2) == answers
