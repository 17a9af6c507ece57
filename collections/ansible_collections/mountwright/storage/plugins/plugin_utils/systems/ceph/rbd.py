"""`lab_ceph.rbd`: its settings, its part of the plan and its table."""

from collections.abc import Iterator, Mapping

from ....module_utils.core.plan.ceph_rbd import RbdPool
from ...core import spellings as read
from ...core.model import Entry, Hosts
from ...core.problems import Problems, some, suggest
from ...core.reader import Reader
from ...ground.system import Table
from ...lab import Lab

_PATH = "lab_ceph.rbd"
_MIB = 2**20
# Without dots, so that it is none of the pools of Ceph, of CephFS or of the gateways.
_pool_name = read.matching(r"[a-z][a-z0-9_-]{0,47}", "this is not a pool's name", "Use small letters, digits, - and _.")
_image_name = read.matching(
    r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}", "this is not an image's name", "Use up to 64 letters, digits and . _ -"
)


class Pool(Entry):
    images: object = None
    """Each image's name with its size, such as `first-disk: 200 GiB`. An image can grow, and is never deleted."""
    clients: Hosts = ()
    """Hosts or groups of `clients` that get a key, with which they may use, make and delete any image of the pool."""


def plan_rbd(lab: Lab, written: object, problems: Problems) -> dict[str, RbdPool]:
    reader = Reader(problems, None)
    return {
        name: {
            "images": dict(_images(pool.images, f"{_PATH}.{name}.images", reader)),
            "clients": _clients(lab, pool.clients, f"{_PATH}.{name}.clients", problems),
        }
        for name, pool in reader.named(Pool, written, _PATH, _pool_name).items()
    }


def _images(written: object, path: str, reader: Reader) -> Iterator[tuple[str, int]]:
    for key, value in reader.mapping(written, path).items():
        name = reader.value(_image_name, key, f"{path}.{key}")
        if (size := reader.value(read.size(_MIB, 2**60, "200 GiB"), value, f"{path}.{key}")) and name:
            yield name, -(-size // _MIB) * _MIB  # `rbd` takes whole MiB


def _clients(lab: Lab, written: tuple[str, ...], path: str, problems: Problems) -> list[str]:
    known, hosts = set(lab.group("clients")), set[str]()
    for name in written:
        members = lab.group(name) if name in lab.declared.groups else [name]
        if strays := sorted(set(members) - known):
            fix = suggest(name, known, "Name hosts of that group, or groups of them.")
            problems.error(path, f"this is not in clients: {some(strays)}", fix, found=name)
        hosts.update(members)
    return sorted(host for host in hosts & known if not lab.hosts[host].retired)


def table(pools: Mapping[str, RbdPool]) -> Table:
    rows = [
        [name, image, read.format_size(size, binary=True) if size else "", some(pool["clients"])]
        for name, pool in pools.items()
        for image, size in (pool["images"] or {"": 0}).items()
    ]
    return Table("Block devices", ["Pool", "Image", "Size", "Hosts with a key"], rows)
