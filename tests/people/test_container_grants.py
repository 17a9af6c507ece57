import json

import pytest
from typer.testing import CliRunner

from mountwright.cli import app
from people_lab import Lab, changes

HEADER = "user,uid,name,groups,state,Containers\n"


def plan(lab, rows):
    lab.roster.write_text(HEADER + rows)
    return json.loads(CliRunner().invoke(app, ["plan", "--json", "-i", str(lab.folder)]).stdout)


@pytest.mark.parametrize("for_everyone", [False, True])
def test_cells_become_grants(tmp_path, for_everyone):
    lab = Lab(tmp_path)
    settings = lab.folder / "group_vars/all/lab.yml"
    settings.write_text(settings.read_text().replace("lab_people:\n", f"lab_people:\n  podman: {for_everyone}\n"))
    people = plan(lab, 'ida,20001,,,,"Podman, Docker"\nomar,20002,,,,none\nkim,20003,,,,\n')["people"]
    granted = [each.get("containers") for each in people]
    assert granted == [["docker", "podman"], [], ["podman"] if for_everyone else None]


@pytest.mark.parametrize("cell", ["yes", "dokcer", "none docker"])
def test_a_cell_that_names_no_runtime_is_refused(tmp_path, cell):
    (error,) = plan(Lab(tmp_path), f"ida,20001,,,,{cell}\n")["errors"]
    assert "row 2, containers: this is not a container runtime" in error["message"]


def test_docker_counts_among_the_groups_that_nfs_carries(tmp_path):
    groups = {f"team{number}": 30000 + number for number in range(15)}
    (error,) = plan(Lab(tmp_path, groups), f"ida,20001,,{' '.join(groups)},,docker\n")["errors"]
    assert "one more than NFS carries" in error["message"]


def test_no_import_grants_docker(tmp_path):
    lab = Lab(tmp_path)
    lab.roster.write_text(
        f"{HEADER}ida,20001,Ida Berg,,,docker\nomar,20002,Omar Said,,left,docker\nbo,20003,Bo Ek,,,\n"
    )
    report = lab.take(
        "user,name,containers\nida,Ida Berg,none\nomar,Omar Said,docker\nbo,Bo Ek,docker\nkim,Kim Roy,docker\n"
    )
    assert {user: row["Containers"] or "" for user, row in lab.rows().items()} == {
        "ida": "docker",
        "omar": "",
        "bo": "",
        "kim": "",
    }
    assert ("omar", "does not get Docker back") in changes(report)
