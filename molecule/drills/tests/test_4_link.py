import pytest


def test_a_bad_link(twin, drill, server, clients, work):
    """The storage link is cut, and then has too small an MTU."""
    if not clients:
        work.audit()
        pytest.skip("The server is its only client.")
    smallest = min(link["mtu"] for link in drill.plan["hosts"][server]["links"])
    try:
        for mtu, words in ((0, "does not answer"), (min(1500, smallest - 200), "Small frames pass")):
            twin.limit_frames(server, mtu)
            drill.status_names(clients[0], words)
            drill.verify_names(**dict.fromkeys(clients, words))
    finally:
        twin.limit_frames(server, None)
    work.require_progress()
    drill.run("verify")
    drill.shown += ["all came back by itself", work.audit()]
