"""MinIO's pools: who is in which, and the erasure layout that each gets for life."""

from ....module_utils.core.plan.minio import MinioPool
from ...core.problems import Problems, some, suggest
from ...lab import Lab
from . import erasure
from .erasure import Layout
from .settings import MinioSettings, Pool


def plan_pools(lab: Lab, store: MinioSettings, problems: Problems) -> list[MinioPool]:
    """Empty if they have errors. Their `drives` follow from the servers' addresses, and are left empty."""
    before = len(problems.errors)
    if not isinstance(store.settings.pools, list) or len(store.pools) < len(store.settings.pools):
        return []
    _check_members(lab, store, problems)
    if len(problems.errors) > before:
        return []
    shapes = [_shape(lab, pool, f"lab_minio.pools[{index}]", problems) for index, pool in store.pools.items()]
    if None in shapes or problems.reported("lab_minio.parity"):
        return []
    layouts = _with_parity([shape for shape in shapes if shape], store.settings.parity, problems)
    planned: list[MinioPool] = []
    safer = erasure.safer(layouts)
    for index, layout in enumerate(layouts):
        pool = store.pools[index]
        if not layout.survives_host_loss:
            _warn_of_host_loss(layouts, safer, index, problems)
        is_chosen = pool.set_size is not None and store.settings.parity is not None
        advice = None if is_chosen else _advice(layouts, safer, index)
        planned.append({"hosts": list(pool.hosts), **layout.as_json(pool.drive_size), "advice": advice, "drives": []})
    return planned


def _check_members(lab: Lab, store: MinioSettings, problems: Problems) -> None:
    servers, seen = lab.group("minio_servers"), set()
    if not store.pools:
        problems.error("lab_minio.pools", "there is no pool", "Add one, with its `hosts`.")
    for index, pool in store.pools.items():
        path = f"lab_minio.pools[{index}].hosts"
        if not pool.hosts:
            problems.error(path, "a pool needs a host", "List its hosts.")
        for host in pool.hosts:
            if host not in servers:
                fix = "Add it to that group." if host in lab.hosts else suggest(host, servers, "Add it to that group.")
                problems.error(path, "this host is not in minio_servers", fix, found=host)
            elif host in seen:
                problems.error(path, "this host is already in a pool", "Put a new pool on new hosts.", found=host)
            elif lab.hosts[host].retired:
                fix = "Make it active, or decommission the pool and then remove it."
                problems.error(path, "this host is retired", fix, found=host)
            seen.add(host)
    for host in servers:
        if store.pools and host not in seen and not lab.hosts[host].retired:
            reason = "this host is in minio_servers and in no pool"
            fix = "List it in a pool. If its pool was decommissioned, or it is a spare, set `lab_state: retired` on it."
            problems.error("lab_minio.pools", reason, fix, host=host)


def _shape(lab: Lab, pool: Pool, path: str, problems: Problems) -> tuple[int, int, int] | None:
    """Hosts, drives on each, and set size."""
    if any(problems.reported("lab_drives", host) for host in pool.hosts) or problems.reported(f"{path}.set_size"):
        return None
    counts: dict[int, list[str]] = {}
    for host in pool.hosts:
        counts.setdefault(len(lab.hosts[host].drives), []).append(host)
    for host in counts.get(0, ()):
        problems.error("lab_drives", "a MinIO server needs drives", "List its disks by their IDs.", host=host)
    if 0 in counts:
        return None
    if len(counts) > 1:
        found = "; ".join(f"{count} on {some(hosts)}" for count, hosts in counts.items())
        reason = "every host of a pool must have as many drives"
        problems.error(f"{path}.hosts", reason, "Even them out, or make two pools.", found=found)
        return None
    hosts, (each,) = len(pool.hosts), counts
    sizes = erasure.set_sizes(hosts * each)
    if not sizes:
        nearest = [f"{a} x {b} drives (sets of {size})" for a, b, size in erasure.nearest_shapes(hosts, each)]
        reason = f"{hosts * each} drives cannot be split into equal sets of 2 to 16, so MinIO would not start"
        problems.error(path, reason, f"The nearest that work: {', '.join(nearest)}.", found=f"{hosts} x {each} drives")
    elif pool.set_size is not None and pool.set_size not in sizes:
        reason = f"sets have 2 to 16 drives, and must use up the pool's {hosts * each}"
        problems.error(f"{path}.set_size", reason, f"Use one of: {some(map(str, sizes), 16)}.", found=pool.set_size)
    else:
        return hosts, each, pool.set_size or sizes[-1]
    return None


def _with_parity(shapes: list[tuple[int, int, int]], given: int | None, problems: Problems) -> list[Layout]:
    sizes = [size for *_, size in shapes]
    parity, smallest = erasure.default_parity(sizes[0]) if given is None else given, min(sizes)
    if smallest == 1 and len(sizes) > 1:
        reason = "a pool of one drive must be the only pool"
        fix = "Give each pool at least two drives. A store that started on one drive cannot grow: copy it to a new one."
        problems.error(f"lab_minio.pools[{sizes.index(1)}]", reason, fix)
        return []
    if 2 * parity > smallest:
        origin = "" if given is not None else ", which follows from the first pool and holds for all"
        reason = f"pool {sizes.index(smallest) + 1} has sets of {smallest}, too few for parity {parity}{origin}"
        fix = f"Set `parity: {smallest // 2}` or less, or give that pool sets of at least {2 * parity}."
        problems.error("lab_minio.parity", reason, fix, found=parity)
        return []
    return [Layout(*shape, parity) for shape in shapes]


def _warn_of_host_loss(layouts: list[Layout], safer: list[Layout], index: int, problems: Problems) -> None:
    layout = layouts[index]
    stops = "writes stop" if layout.reads_survive_host_loss else "reads and writes stop"
    reason = (
        f"{stops} while one host is down: it holds {layout.most_on_one_host} of a set's {layout.set_size} drives, "
        f"and writes can spare {layout.set_size - layout.write_quorum}"
    )
    if layout.parity == 0:
        reason += ". With no parity, one failed drive loses objects"
    if safer[index].survives_host_loss:
        fix = f"On the same drives, {safer[index]} survives the loss of a host.{_for_others(layouts, safer, index)}"
    else:
        fix = "No choice on these hosts avoids that; it takes at least three, and a parity that suits every pool."
    problems.warn(f"lab_minio.pools[{index}]", reason, fix)


def _advice(layouts: list[Layout], safer: list[Layout], index: int) -> str | None:
    if safer[index].survives_host_loss and not layouts[index].survives_host_loss:
        return f"{safer[index]} would survive the loss of a host.{_for_others(layouts, safer, index)}"
    # While any pool can be made safer, advice on room would pull the shared parity another way.
    if safer == layouts and (choice := erasure.roomier(layouts, index)):
        better = choice[index]
        spares = "still survive the loss of a host, and " if better.survives_host_loss else ""
        return (
            f"{better} would waste less. It would {spares}lose data at {better.parity + 1} failed drives in a set."
            f"{_for_others(layouts, choice, index)}"
        )
    return None


def _for_others(layouts: list[Layout], choice: list[Layout], index: int) -> str:
    """What a choice means for the other pools."""
    changes = []
    for at, (old, new) in enumerate(zip(layouts, choice, strict=True)):
        if at != index and new != old:
            verb = "has" if new.set_size == old.set_size else "needs"
            survives = "survives" if new.survives_host_loss else "does not survive"
            changes.append(f"pool {at + 1} then {verb} {new}, and {survives} the loss of a host")
    return f" All pools have the same parity: {'; '.join(changes)}." if changes else ""
