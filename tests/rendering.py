"""The config files that a plan leads to, rendered in process from the roles' own templates and variables."""

from collections.abc import Iterator

from ansible.parsing.dataloader import DataLoader
from ansible.template import Templar, trust_as_template

from labs import ROOT

# What only a live host can tell.
_MACHINE = {"renderer": "networkd", "nfsd_threads": 64}
_LOADER = DataLoader()


class Role:
    def __init__(self, name, host, /, **arguments):
        self.name, self.folder = name, ROOT / "roles" / name
        self.variables = {
            "inventory_hostname": host,
            "preflight_machine": _MACHINE,
            "ansible_search_path": [str(self.folder)],
            **self._read("defaults"),
            **self._read("vars"),
            **{f"{name}_{key}": value for key, value in arguments.items()},
        }

    def _read(self, part):
        path = self.folder / part / "main.yml"
        return _LOADER.load_from_file(str(path), trusted_as_template=True) if path.exists() else {}

    def value(self, template, **variables):
        return Templar(_LOADER, self.variables | variables).template(trust_as_template(template))

    def render(self, *templates, label="", **variables) -> Iterator[tuple[str, str]]:
        for template in templates:
            text = self.value(f"{{{{ lookup('ansible.builtin.template', '{template}.j2') }}}}", **variables)
            yield f"{self.name}/{template} {label}".strip(), text or ""


def config_files(plan, name) -> Iterator[tuple[str, str]]:
    """Each of a host's files, by role, template and item."""
    for files in (_network, _disks, _nfs, _beegfs, _lustre_server, _minio, _archive_and_labdata, _people, _monitoring):
        yield from files(plan, name, plan["hosts"][name])


def _network(plan, name, host):
    yield from Role("storage_links", name, list=host["links"]).render("netplan.yaml")
    for nic in host["roce"]:
        yield from Role("roce", name).render("lossless.sh", "lossless.service", label=nic["interface"], nic=nic)


def _disks(plan, name, host):
    planned = host["volumes"] | host["drives"]
    found = [_as_surveyed(key, volume) for key, volume in planned.items() if not volume["existing"]]
    role = Role("volumes", name, by_name=planned)
    for volume in found:
        yield from role.render("volume.mount", label=volume["mount"], volume=volume)
    if found:
        yield from role.render("md.rules", __volumes_found={"volumes": found})


def _as_surveyed(name, volume):
    """With stand-ins for what the module `volumes` reads from the disks."""
    return {
        "name": name,
        "mount": volume["mount"],
        "fs_uuid": "FS-UUID",
        "mdadm_uuid": "MD-UUID",
        "filesystem": "FILESYSTEM",
        "options": ["OPTION"],
        "label": "LABEL" if "slot" in volume else None,
        "graid": False,
        "unit_stem": "UNIT",
        "encryption": volume["encryption"],
        "tuning": {"SETTING": 1} if volume["raid"] else {},
    }


def _nfs(plan, name, host):
    if server := host["nfs_server"]:
        role = Role(
            "nfs_server",
            name,
            exports=host["exports"],
            volume_mounts=[volume["mount"] for volume in host["volumes"].values() if not volume["encryption"]],
            rdma=server["rdma"],
            threads=server["threads"] or 0,
            keep_old_versions=server["keep_old_versions"],
        )
        yield from role.render("nfs.conf", "exports", "ordering.conf")
    templates = ("share.mount", "share-fallback.mount", "share.automount", "read-ahead.service")
    for mount in host["mounts"]:
        if mount["type"] == "nfs":
            yield from Role("nfs_client", name).render(*templates, label=mount["path"], mount=mount)


def _beegfs(plan, name, host):
    if not host["beegfs"]:
        return
    cluster, device = plan["beegfs"], host["beegfs"]["device"]
    server = Role("beegfs_server", name, cluster=cluster, device=device)
    if name == cluster["management"]["host"]:
        yield from server.render("mgmtd.toml", "mgmtd.service", "copy.service")
    for node in cluster["nodes"]:
        if node["host"] == name:
            yield from server.render("node.conf", "node.service", label=node["role"], node=node)
    client = Role("beegfs_client", name, cluster=cluster, device=device)
    if mounts := [mount for mount in host["mounts"] if mount["type"] == "beegfs"]:
        yield from client.render("client.conf")
    for mount in mounts:
        yield from client.render("share.mount", "share.automount", label=mount["path"], mount=mount)


def _lustre_server(plan, name, host):
    if host["lustre"] and host["lustre"]["is_server"]:
        role = Role("lustre_server", name, cluster=plan["lustre"], host=host["lustre"])
        for pool in host["lustre"]["pools"]:
            for target in pool["targets"]:
                yield from role.render("target.service", label=target["name"], target=target)
        if name == plan["lustre"]["file_system"]["mgs"]:
            yield from role.render("whole.mount")


def _minio(plan, name, host):
    if name in plan["minio"]["servers"]:
        role = Role("minio_server", name, cluster=plan["minio"])
        yield from role.render("config.yaml", "environment", "minio.service")
    if host["minio_client"]:
        yield from Role("minio_client", name, store=host["minio_client"]).render("profile.sh")


def _archive_and_labdata(plan, name, host):
    if host["archive"]:
        yield from Role("archive", name, server=host["archive"]).render("settings.json", "nginx.conf")
    if host["labdata"]:
        role = Role("labdata", name, client=host["labdata"])
        yield from role.render("labdata.conf")
        for key, drain in host["labdata"]["drains"].items():
            yield from role.render("drain.service", label=key, drain={"key": key, "value": drain})


def _people(plan, name, host):
    if plan["people"] and host["accounts"]:
        yield from Role("people", name, list=plan["people"], host=host["accounts"]).render("sshd.conf")
    if host["kerberos"]:
        yield from Role("kerberos", name, host=host["kerberos"]).render("krb5.conf", "idmapd.conf")
    if host["directory"]:
        role = Role("directory", name, settings=host["directory"], host=host["accounts"], kerberos=plan["kerberos"])
        yield from role.render("sssd.conf")
    if host["model_library"]:
        yield from Role("model_library", name, path=host["model_library"]).render("models.sh")
    if host["accounts"] and host["accounts"]["home"]:
        yield from Role("model_library", name, local_caches=True).render("caches.sh")


def _monitoring(plan, name, host):
    own, role = host["monitoring"] or {}, Role("monitoring", name, plan=host)
    if own.get("exporter"):
        yield from role.render("exporter.service")
    if own.get("prometheus"):
        yield from role.render("prometheus.service", "prometheus.yml")
