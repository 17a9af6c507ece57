"""Make ready all that a server needs, beside what it runs with. A failure here leaves the cluster as it was."""

from __future__ import annotations

import json
import shutil
import socket
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypedDict

from ...core.commands import execute, within
from ...core.faults import Fault
from ...core.files import Checksum, read, remember, replace
from ...core.plan.absent import Absent
from ...core.plan.minio import MinioCluster
from ...core.run import Run
from ...host import clock, machine, systemd
from ...host import packages as apt
from ...host import tls as certificates
from ...host.service_users import keep_user
from ...s3.certificates import RENEWAL_DAYS
from . import drives, installation
from .installation import PLACES, SECRET, STAGE, USER, Part, Sealed
from .survey import describe


class Offered(TypedDict):
    """In PEM. Its key is among the secrets."""

    authority: str
    certificate: str


class Upload(TypedDict):
    """The program, for a server that lacks it."""

    path: str
    sha256: str


def stage(
    run: Run,
    cluster: MinioCluster,
    host: str,
    files: dict[Part, str],
    secrets: str,
    tls: Offered,
    upload: Upload | Absent,
    pools: list[drives.RecordedPool],
    uid: int,
    packages: list[str],
    time_packages: list[str],
) -> None:
    apt.converge(run, packages, not cluster["staged"])
    clock.ensure_daemon(run, time_packages, not cluster["staged"])
    owner, mounts = keep_user(run, USER, uid, "/run/minio", "minio_server_uid"), cluster["servers"][host]["drives"]
    if not cluster["staged"]:
        _require_names_lead_to_servers(cluster)
        run.result["new_drive"] = drives.prepare(run, mounts, owner)
        drives.take_note(run, mounts, pools)
        drives.foresee_note(run, mounts, len(cluster["pools"]))

    texts = installation.wanted_texts(run, files, secrets)
    sealed: Sealed = json.loads(secrets)
    offered: dict[Part, str] = {"authority": tls["authority"], "certificate": tls["certificate"], "key": sealed["key"]}
    texts.update(_tls_texts(run, cluster, host, offered))
    program = installation.program_for(cluster["builds"][machine.architecture()])
    is_new = not installation.is_intact(program)
    if is_new:
        run.do(f"install {program}", partial(_install, program, upload))
    if STAGE.exists():
        run.do("discard what an earlier run staged", partial(shutil.rmtree, STAGE))
    staged = installation.differing(texts)
    if installation.differs_only_at_start(texts):
        staged.remove("unit")
        write = partial(replace, PLACES["unit"], texts["unit"], *_mode_and_owner("unit", owner))
        run.do(f"write {PLACES['unit']}, for MinIO's next start", write, _diff("unit", texts["unit"]))
        systemd.reload(run)
    for name in staged:
        write = partial(replace, STAGE / name, texts[name], *_mode_and_owner(name, owner))
        run.do(f"stage {PLACES[name]}", write, _diff(name, texts[name]))
    if is_new or not installation.is_current(program):
        staged.append("program")
        run.do(f"stage {program}", partial(_stage_link, program))
    for name, path in PLACES.items():
        if name not in (*staged, "program") and path.exists():
            _keep_in_place(run, path, *_mode_and_owner(name, owner))
    run.result["staged"] = staged
    run.result["survey"] = describe(run, cluster, host, files, secrets)


def _mode_and_owner(name: Part, service_user: tuple[int, int]) -> tuple[int, tuple[int, int]]:
    # MinIO opens its config with O_NOATIME, which only the owner may. The unit still keeps it read-only.
    return 0o640 if name in SECRET else 0o644, service_user if name == "config" else (0, service_user[1])


def _keep_in_place(run: Run, path: Path, mode: int, owner: tuple[int, int]) -> None:
    """Its text is right, so its mode and owner need no restart."""
    text = read(path)
    remember(run, wanted := Checksum.of(path, text.encode(), mode, *owner))
    if wanted.difference():
        run.do(f"give {path} its mode and owner again", partial(replace, path, text, mode, owner))


def _diff(name: Part, text: str) -> dict[str, str] | None:
    if name not in ("config", "environment", "unit"):
        return None
    path = str(PLACES[name])
    return {"before_header": path, "after_header": path, "before": read(path), "after": text}


def _require_names_lead_to_servers(cluster: MinioCluster) -> None:
    for server in cluster["servers"].values():
        name, address = server["known_as"], server["address"]
        if name != address and (found := within(30, name, partial(socket.gethostbyname, name))) != address:
            raise Fault(f"{name} resolves to {found}, not to its storage address {address}. Correct your DNS.")


def _tls_texts(run: Run, cluster: MinioCluster, host: str, offered: dict[Part, str]) -> dict[Part, str]:
    """The lab's CA offers a new certificate in every run, which is taken only when the old one will not do."""
    if not cluster["tls"]:
        return dict.fromkeys(offered, "")
    days_left = partial(
        certificates.days_left, authority=offered["authority"], names=installation.certified_names(cluster, host)
    )
    if not cluster["certificates"]:
        if run.check_mode and not offered["authority"]:
            return dict.fromkeys(offered, "yet to be made")
        with suppress(Fault):
            left = days_left(read(PLACES["certificate"]), read(PLACES["key"]))
            if left > RENEWAL_DAYS or not offered["key"]:
                return {"authority": offered["authority"]}
        if not offered["key"]:
            raise Fault("This server needs a certificate, and the inventory's .mountwright folder lacks the CA's key.")
    try:
        days_left(offered["certificate"], offered["key"])
    except Fault as fault:
        fix = "It must be in date, name the server as its peers and clients call it, and lead to ca.crt."
        raise Fault(f"The certificate of {host} is not installed: {fault}. {fix}") from None
    return offered


def _install(program: Path, upload: Upload | Absent) -> None:
    if not upload:
        raise Fault(f"{program} has changed since this run looked at it. Run again.")
    program.parent.mkdir(parents=True, exist_ok=True)
    arrived = program.with_name("arriving")
    try:
        shutil.copyfile(upload["path"], arrived)
        if installation.digest_of(arrived) != upload["sha256"]:
            raise Fault("The program was damaged on its way here. Run again.")
        arrived.chmod(0o755)
        execute(str(arrived), "--version", seconds=300)
        arrived.replace(program)
    finally:
        arrived.unlink(missing_ok=True)
    replace(program.with_name("sha256"), upload["sha256"], 0o644)


def _stage_link(program: Path) -> None:
    STAGE.mkdir(parents=True, exist_ok=True)
    (STAGE / "program").symlink_to(program)
