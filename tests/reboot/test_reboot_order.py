from ansible_collections.mountwright.storage.plugins.plugin_utils.reboot.turns import rows, turns
from labs import lake, plan

DESKTOPS = [f"spark-0{number}" for number in range(1, 9)]
LAB = plan(
    lake((2, 2))
    | {f"{name}/lab_links": [{"interface": "eth1", "network": "a"}] for name in DESKTOPS[2:]}
    | {"groups/clients": DESKTOPS, "store/lab_volumes/pool/encryption": {"tang": "spark-05"}}
)


def surveys(**own):
    usual = {"is_finished": False, "obstacles": []}
    return {name: usual | own.get(name.replace("-", "_"), {}) for name in [*DESKTOPS, "store", "lake-1", "lake-2"]}


def test_tang_and_each_server_go_alone_and_one_desktop_goes_before_the_rest():
    alone = [["spark-05"], ["lake-1"], ["lake-2"], ["store"], ["spark-01"]]
    assert turns(LAB, surveys(), 4) == [*alone, ["spark-02", "spark-03", "spark-04", "spark-06"], DESKTOPS[6:]]


def test_the_finished_are_verified_first_and_the_refused_have_no_turn():
    found = surveys(lake_2={"is_finished": True}, spark_01={"obstacles": ["busy"]}, store={"obstacles": ["degraded"]})
    order = turns(LAB, found, 10)
    assert order[:4] == [["lake-2"], ["spark-05"], ["lake-1"], ["spark-02"]]
    assert [each["host"] for each in rows(found, order) if each["turn"] is None] == ["spark-01", "store"]
