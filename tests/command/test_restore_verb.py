import json

from labs import write


def test_what_there_is_is_listed_newest_first(mountwright, hosts_return, tmp_path):
    write(tmp_path)
    point = {"share": "work", "kind": "backup", "complete": True}
    hosts_return(store={"measured": [point | {"id": "older", "time": 1}, point | {"id": "newer", "time": 2}]})
    done = mountwright("restore", "work", "-i", tmp_path, "--json")
    assert [(each["id"], each["time"]) for each in json.loads(done.stdout)["points"]] == [
        ("newer", "1970-01-01T00:00:02Z"),
        ("older", "1970-01-01T00:00:01Z"),
    ]


def test_wrong_input_is_named_as_it_was_typed(mountwright, tmp_path):
    write(tmp_path)
    done = mountwright("restore", "work", "{{ a }}/../..", "-i", tmp_path)
    assert done.returncode == 2
    assert 'PATH: Found "{{ a }}/../.."' in done.stdout + done.stderr


def test_a_lab_without_a_backup_is_told_so_once(mountwright, hosts_return, tmp_path):
    write(tmp_path)
    hosts_return()
    done = mountwright("status", "-i", tmp_path)
    assert (done.returncode, done.stdout.count("no backup")) == (0, 1)
