"""`lab_minio`, as the inventory has it."""

import re
from dataclasses import dataclass
from typing import Annotated

from pydantic import BeforeValidator

from ...core import spellings as read
from ...core.model import Capacity, Entry, Flag, Hosts, Name, Text, within
from ...core.reader import Reader
from ...core.spellings import BadValue
from ...s3.settings import Contents, DnsName, Port, parse_contents

KEYS = "lab_minio_secret_keys"
ARCHITECTURES = read.one_of("amd64", "arm64", **{"x86-64": "amd64", "aarch64": "arm64"})
# Each is a setting of ours, would undo a guard, or differs between hosts, which stops a cluster from forming.
_OURS = re.compile(
    r"MINIO_(ROOT_.*|ACCESS_KEY.*|SECRET_KEY.*|VOLUMES|ENDPOINTS|ARGS|OPTS|CONFIG|CONFIG_ENV_FILE|(CONSOLE_)?ADDRESS"
    r"|BROWSER|CI_CD|ROOT(DRIVE|DISK)_THRESHOLD_SIZE|ERASURE_SET_DRIVE_COUNT|STORAGE_CLASS_STANDARD)"
)
_SECRET = re.compile(r"(?!.*_FILE(_|$)).*(PASSWORD|PASSWD|SECRET|TOKEN|API_KEY|CONNECTION_STRING|DSN)")


def _parity(value: object) -> int:
    number = re.sub(r"(?i)^ec\s*:", "", read.text(value))
    return read.whole_number(0, 8, "parity is at most half of a set, and a set has at most 16 drives")(number)


class Minio(Entry):
    pools: object
    """An ordered list. Only ever append to it."""
    network: Name | None = None
    """The network that it serves on. Needed when the lab has more than one."""
    parity: Annotated[int, BeforeValidator(_parity)] | None = None
    """Parity drives in each set, for all pools. By default MinIO's choice for the first pool. A change holds for new
    objects."""
    buckets: object = None
    """Buckets by name, or a list of names."""
    users: object = None
    """Users by name. Their secrets go in `lab_minio_secret_keys`."""
    binary: object = None
    """The server's build for `amd64` or `arm64`. By default a pinned release of Silo."""
    port: Port = 9000
    """The port of the S3 API."""
    console_port: Port | None = None
    """The port of the web console, which is off without it."""
    tls: Flag = True
    """`false` sends objects in the clear."""
    certificates: Text | None = None
    """A folder of your own certificates, in full or from the inventory's folder. By default the lab's CA issues
    them."""
    domain: DnsName | None = None
    """With `certificates` that hold no addresses: servers call each other `HOST.DOMAIN`, which your DNS must resolve
    to their storage addresses."""
    name: DnsName | None = None
    """What clients call the store. A name under `.internal` is written to their `/etc/hosts`, and any other is left
    to your DNS. By default `s3.lab.internal`, or with `certificates` one of the servers."""
    audit: Flag = False
    """Record who reads and changes which objects. To turn it on or off restarts MinIO. See [Audit](audit.md)."""
    environment: object = None
    """More `MINIO_` variables, such as `MINIO_PROMETHEUS_AUTH_TYPE: public`. No secrets."""


class Pool(Entry):
    hosts: Hosts
    """Hosts in `minio_servers`, all with the same number of drives. Their order is fixed at the first start."""
    set_size: Annotated[int, within(1, 10**6, "a set needs at least one drive")] | None = None
    """Drives in an erasure set: 2 to 16, and a divisor of the pool's drives. By default the largest."""
    drive_size: Capacity | None = None
    """The size of one drive. It only lets `plan` show the capacity."""


class Build(Entry):
    sha256: Annotated[str, BeforeValidator(read.sha256)]
    """The checksum of the download or file, before it is unpacked."""
    url: Annotated[str, BeforeValidator(read.web_address)] | None = None
    """The address of the program, or of a tar archive that holds it as `silo` or `minio`."""
    file: Text | None = None
    """Instead of `url`: the same on the controller, in full or from the inventory's folder."""


@dataclass
class MinioSettings:
    settings: Minio
    pools: dict[int, Pool]
    contents: Contents
    builds: dict[str, Build]
    environment: dict[str, str]


def parse_minio(raw: object, reader: Reader) -> MinioSettings | None:
    settings = None if raw is None else reader.entry(Minio, raw, "lab_minio")
    if settings is None:
        return None
    return MinioSettings(
        settings=settings,
        pools=reader.numbered(Pool, settings.pools, "lab_minio.pools"),
        contents=parse_contents(settings.buckets, settings.users, reader, "lab_minio", KEYS),
        builds=reader.named(Build, settings.binary, "lab_minio.binary", ARCHITECTURES),
        environment=_environment(settings.environment, reader),
    )


def _environment(raw: object, reader: Reader) -> dict[str, str]:
    variables = {}
    for key, written in sorted(reader.mapping(raw, "lab_minio.environment").items()):
        path = f"lab_minio.environment.{key}"
        if reader.value(_variable, key, path) and (value := reader.value(_setting, written, path)) is not None:
            variables[key] = value
    return variables


def _variable(name: object) -> str:
    if not re.fullmatch(r"MINIO_\w+", str(name), re.ASCII):
        raise BadValue("MinIO does not read this variable", "Its own start with MINIO_.")
    if _OURS.fullmatch(str(name)):
        raise BadValue("Mountwright decides this variable", "Remove it, and see lab_minio's own settings.")
    if _SECRET.match(str(name)):
        raise BadValue("a secret here would show in plans and diffs", "Set it with `mcli admin config set`.")
    return str(name)


def _setting(value: object) -> str:
    """YAML reads MinIO's `on` and `off` as true and false."""
    written = ("on" if value else "off") if isinstance(value, bool) else read.text(value)
    if not written.isprintable():
        raise BadValue("a variable holds one line of plain text", "Remove the line break or control character.")
    if re.search(r"://[^/\s]*@", written):
        raise BadValue("the login in it would show in plans and diffs", "Set it with `mcli admin config set`.")
    return written
