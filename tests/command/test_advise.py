import json
import re

import pytest
from typer.testing import CliRunner

from mountwright.cli import app


def advise(words, code=0):
    done = CliRunner().invoke(app, ["advise", "--json", *words.split("|" if "|" in words else None)])
    assert done.exit_code == code, done.output
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    ("workload", "system", "extras"),
    [
        ("8 2TB 100k", "nfs", ""),
        ("12 1TB 100k", "nfs", "separate_fabric"),
        ("13 1TB 100k", "beegfs", "separate_fabric"),
        ("4 2.1TB 100k", "beegfs", ""),
        ("3 9TB 100k", "nfs", ""),
        ("4 1TB 40M", "nfs", "pack_small_files"),
        ("8 20TB 40M", "beegfs", "pack_small_files"),
        ("8 1TB 1k --checkpoint=49GB", "nfs", ""),
        ("8 1TB 1k --checkpoint=50GB", "beegfs", "object_tier separate_fabric"),
        ("8 1TB 1k --checkpoint=40GB --every=30m", "nfs", ""),
        ("8 1TB 1k --checkpoint=40GB --every=1m", "beegfs", ""),
        ("32 999TB 1M", "beegfs", "object_tier separate_fabric"),
        ("33 1TB 1k", "lustre", "separate_fabric"),
        ("4 1PB 1M", "lustre", "object_tier"),
    ],
)
def test_each_threshold_decides_and_is_named_with_its_source(workload, system, extras):
    nodes, dataset, files, *more = workload.split()
    advice = advise(f"--nodes={nodes} --dataset={dataset} --files={files} {' '.join(more)}")
    wanted = [key for key in ("object_tier", "separate_fabric", "pack_small_files") if advice[key]]
    assert (advice["system"], wanted) == (system, extras.split())
    assert advice["built_by_mountwright"]
    assert all(re.search(r"\d.*\((Kentino|a Solidigm).*\)\.$", reason) for reason in advice["reasons"])


@pytest.mark.parametrize(
    ("workload", "system", "servers"),
    [
        ("--desktops=100 --dataset=50TB", "nfs", 1),
        ("--desktops=100 --dataset=50TB --nodes=2", "nfs", 1),
        ("--desktops=100 --dataset=1TB --nodes=8", "nfs", 1),
        ("--desktops=100 --dataset=50TB --checkpoint=80GB --every=1h", "nfs", 1),
        ("--desktops=100 --dataset=50TB --checkpoint=80GB --every=30m", "nfs", 2),
        ("--desktops=101 --dataset=50TB", "nfs", 2),
        ("--desktops=8 --dataset=900TB", "nfs", 3),
        ("--desktops=100 --dataset=50TB --nodes=16", "beegfs", None),
    ],
)
def test_independent_desktops_are_not_one_job(workload, system, servers):
    advice = advise(f"{workload} --files=5M")
    assert (advice["system"], advice["nfs_servers"], advice["separate_fabric"]) == (system, servers, system != "nfs")


def test_whoever_may_mean_desktops_is_pointed_to_them():
    assert "--desktops 100" in advise("--nodes=100 --dataset=50TB --files=5M")["reasons"][-1]
    assert "--desktops" in advise("--dataset=50TB --files=5M", code=2)["errors"][0]["message"]


ARCHIVE = "--nodes=10|--dataset=30 PB|--files=1e6|--hardware-cost=$426,500|--monthly-cost=17.5k"


def test_the_published_archive_costs_a_dollar_a_terabyte():
    costs = advise(ARCHIVE)["costs"]
    assert (round(costs["monthly"]), round(costs["monthly_per_tb"])) == (29_347, 1)
    assert {each["name"]: round(each["monthly"]) for each in costs["clouds"]} == {"aws": 1_130_000, "r2": 270_000}


def test_prices_can_be_overridden_and_added():
    clouds = {
        each["name"]: each
        for each in advise(f"{ARCHIVE}|--cloud-price=AWS=20|--cloud-price=uni=0.5")["costs"]["clouds"]
    }
    assert (clouds["aws"]["monthly"], clouds["aws"]["source"]) == (600_000, "you")
    assert clouds["uni"]["break_even_months"] is None


def test_all_wrong_options_are_reported_at_once():
    report = advise("--nodes=0 --dataset=1,5TB --files=2.5 --every=30 --cloud-price=3", code=2)
    assert {each["path"] for each in report["errors"]} == {
        "--nodes",
        "--dataset",
        "--files",
        "--every",
        "--cloud-price",
        "--hardware-cost",
    }


@pytest.mark.parametrize("need", ["--stay-up", "--block-devices"])
def test_ceph_is_for_what_only_it_can_do_and_its_cost_is_named(need):
    advice = advise(f"--desktops 20 --dataset 17TB --files 1M {need}")
    assert (advice["system"], advice["built_by_mountwright"], advice["nfs_servers"]) == ("ceph", True, None)
    assert "17 TB needs 60 TB of disks" in " ".join(advice["reasons"])
