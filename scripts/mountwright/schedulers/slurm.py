"""A health check for Slurm's nodes, and a job that stages its data and drains its checkpoints."""

import shlex
from pathlib import Path

import jinja2

from ansible_collections.mountwright.storage.plugins.module_utils.core.options import as_mapping, security_of
from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.lab import Plan
from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.shares import Mount


def _render(name: str, **values: object) -> str:
    environment = jinja2.Environment(
        trim_blocks=True, undefined=jinja2.StrictUndefined, keep_trailing_newline=True, comment_start_string="{##"
    )
    environment.filters["quote"] = shlex.quote
    return environment.from_string(Path(__file__).with_name(f"{name}.sh.j2").read_text()).render(values)


def _expected(mount: Mount) -> tuple[str, ...]:
    """Path, type, source, and patterns that must each match one of its live options."""
    if mount["type"] != "nfs":
        kind = "ceph" if mount["type"] == "cephfs" else mount["type"]  # as the kernel calls it
        return mount["path"], kind, "", "rw" if "rw" in mount["options"] else "ro"
    options = as_mapping(mount["options"])
    # A fallback may have any number of connections.
    transport = ["proto=(rdma|tcp)"] if mount["fallback_options"] else [f"proto={options['proto']}"]
    transport += [f"nconnect={options['nconnect']}"] if "nconnect" in options and not mount["fallback_options"] else []
    flags = [key for key, value in options.items() if not value]
    return (
        mount["path"],
        "nfs4",
        mount["source"],
        f"vers={options['vers']}",
        *transport,
        f"sec={security_of(mount['options'])}",
        *flags,
    )


def _node_names(host: str) -> list[str]:
    return list(dict.fromkeys([host, host.partition(".")[0]]))


def health_check(plan: Plan) -> str:
    alike: dict[tuple[tuple[str, ...], ...], list[str]] = {}
    for name, host in plan["hosts"].items():
        if mounts := tuple(_expected(mount) for mount in host["mounts"] if not mount.get("pending")):
            alike.setdefault(mounts, []).extend(_node_names(name))
    retired = [each for name, host in plan["hosts"].items() if host["retired"] for each in _node_names(name)]
    return _render("health-check", alike=alike, retired=retired)


def job(plan: Plan) -> str:
    mounts = [mount for host in plan["hosts"].values() for mount in host["mounts"]]
    written = sorted((each for each in mounts if "rw" in each["options"]), key=lambda each: not each["per_user"])
    data = next((each for each in mounts if "data" in each["share"]), next(iter(written or mounts)))
    return _render("job", data=data["path"], pool=next(iter(written), data))
