"""A desktop says what it mounts during preflight, which saves it a module run."""

from pathlib import Path

from ansible_collections.mountwright.storage.plugins.module_utils.changes import shares_survey
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.net import netplan
from labs import plan

HOSTS = plan()["hosts"]


def early(planned):
    shares_survey.survey_if_quick(run := Run(), planned)
    return run.result


def test_a_desktop_gives_the_survey_that_it_would_give_later(lab):
    lab.on("spark-01")
    shares_survey.survey(later := Run(), HOSTS["spark-01"], [])
    assert early(HOSTS["spark-01"]) == later.result
    assert len(later.result["survey"]["mounts"]) == 2


def test_no_server_does_even_if_it_has_left_its_group(lab):
    lab.on("store")
    assert (early(HOSTS["store"]), early(HOSTS["spark-01"])) == ({}, {})


def test_nor_does_a_desktop_that_could_have_to_wait_for_beegfs(lab):
    lab.on("spark-01").write("/etc/mountwright/beegfs/client.conf", "")
    assert early(HOSTS["spark-01"]) == {}


def test_a_fault_is_left_for_later_so_that_leavers_are_locked_out_first(lab):
    lab.on("spark-01")
    Path(netplan.OWN_FILE).write_text("network: [")
    assert early(HOSTS["spark-01"]) == {}
