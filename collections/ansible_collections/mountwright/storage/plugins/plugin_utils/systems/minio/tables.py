"""The object store's tables of `mountwright plan`."""

from collections.abc import Iterator

from ....module_utils.core.plan.lab import Plan
from ....module_utils.core.plan.minio import MinioPool, minio_cluster
from ...core.problems import some
from ...core.spellings import format_size
from ...ground.system import Table
from ...s3.tables import store_tables

Rows = Iterator[list[object]]


def tables(plan: Plan) -> Iterator[Table]:
    if not (store := minio_cluster(plan["minio"])):
        return
    columns = ["Pool", "Hosts", "Drives", "Sets", "Parity", "Quorum", "May fail in a set", "A host down", "Usable"]
    remarks = [f"Pool {number}: {_small_objects(pool)}" for number, pool in enumerate(store["pools"], 1)]
    warnings = [
        f"Pool {number}: {pool['advice']} Its set size is fixed at the first start."
        for number, pool in enumerate(store["pools"], 1)
        if pool["advice"]
    ]
    yield Table("MinIO pools", columns, _pools(store["pools"]), remarks, warnings)
    clients = {name: client for name, host in plan["hosts"].items() if (client := host["minio_client"])}
    yield from store_tables(store, clients)


def _pools(pools: list[MinioPool]) -> Rows:
    for number, pool in enumerate(pools, 1):
        reads = "reads only" if pool["reads_survive_host_loss"] else "all stops"
        share = f"{pool['usable_fraction']:.0%}"
        yield [
            number,
            some(pool["hosts"]),
            f"{len(pool['hosts'])} x {pool['drives_per_host']}",
            f"{pool['set_count']} of {pool['set_size']}",
            pool["parity"],
            f"{pool['read_quorum']} read, {pool['write_quorum']} write",
            f"{pool['may_fail_for_reads']} read, {pool['may_fail_for_writes']} write",
            "all goes on" if pool["survives_host_loss"] else reads,
            f"{format_size(pool['usable_bytes'])} ({share})" if pool["usable_bytes"] else share,
        ]


def _small_objects(pool: MinioPool) -> str:
    size, block = pool["set_size"], 4096
    inline = format_size(pool["inline_bytes"], binary=True)
    versioned = format_size(pool["inline_bytes_versioned"], binary=True)
    return (
        f"however small, an object is written to all {size} drives of a set, takes at least "
        f"{format_size(size * block, binary=True)}, and is read from {pool['read_quorum']} or more. So only large "
        f"objects reach the usable capacity; pack small files into shards. Below {inline} ({versioned} in a "
        "versioned bucket) an object shares one file on each drive with its metadata."
    )
