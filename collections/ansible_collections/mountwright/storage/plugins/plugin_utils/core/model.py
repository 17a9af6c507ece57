"""The inventory's settings, one class for each kind of entry. docs/inventory.md is generated from this file."""

from ipaddress import IPv4Network
from typing import Annotated, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict

from ...module_utils.core.plan import shares
from ...module_utils.core.plan.monitoring import WebhookFormat
from ...module_utils.core.plan.switches import Fec, SwitchOs
from ...module_utils.core.plan.volumes import RaidLevel
from ...module_utils.systems.nfs.nfs_options import SECURITY
from . import spellings as read
from .spellings import KIB, MIB

MAX_HOSTS = 4096
MAX_SHARES = 256

Flag = Annotated[bool, BeforeValidator(read.flag)]
Text = Annotated[str, BeforeValidator(read.text)]
Name = Annotated[str, BeforeValidator(read.name)]
Folder = Annotated[str, BeforeValidator(read.folder)]
Account = Annotated[str, BeforeValidator(read.account)]
Capacity = Annotated[int, BeforeValidator(read.size(MIB, 2**62, "50 TB"))]
Rate = Annotated[int, BeforeValidator(read.rate)]
Disks = Annotated[tuple[Annotated[str, BeforeValidator(read.disk)], ...], BeforeValidator(read.listed)]
Hosts = Annotated[tuple[Text, ...], BeforeValidator(read.listed)]
Access = Annotated[
    shares.Access,
    BeforeValidator(
        read.one_of(
            "read-only", "read-write", ro="read-only", rw="read-write", readonly="read-only", readwrite="read-write"
        )
    ),
]


def within(low: int, high: int, limit: str) -> BeforeValidator:
    return BeforeValidator(read.whole_number(low, high, limit))


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


class Network(Entry):
    subnet: Annotated[IPv4Network, BeforeValidator(read.subnet)]
    """An IPv4 subnet, with a prefix or a netmask."""
    vlan: Annotated[int, within(2, 4094, "VLAN IDs end at 4094, and 1 is the switch's default VLAN")] | None = None
    """The VLAN, 2 to 4094. Needed for tagged links and switch ports."""
    mtu: Annotated[int, within(1280, 9216, "NICs and switches carry an MTU of 1280 to 9216")] = 1500
    """1280 to 9216. Use 9000 where every device on the network can."""
    host_offset: Annotated[int, within(0, 2**24, "the offset lies outside any subnet")] = 10
    """A link without `address` gets the subnet's address number `host_offset` plus the number that ends its
    host's name, so adding a host moves no other."""
    rdma_group: Account | None = None
    """A group that may use RDMA on this network's NICs, as NCCL does. Where NFS runs over RDMA with `sys` shares, only
    root may by default, since whoever can is able to [act as any user](security.md#rdma-devices)."""


class Link(Entry):
    interface: Annotated[str, BeforeValidator(read.interface_name)]
    """The NIC, as `ip link` names it."""
    network: Name
    """A name in `lab_networks`."""
    address: Annotated[str, BeforeValidator(read.host_address)] | None = None
    """The host's address, with or without its prefix. By default it follows from the host's name."""
    port: Annotated[str, BeforeValidator(read.switch_port)] | None = None
    """Where the cable ends: `switch:cage/child` or `switch:cage`."""
    tagged: Flag = False
    """Send VLAN tags. The address then lives on a device named `vlan<ID>`."""
    speed: Annotated[int, BeforeValidator(read.link_speed)] | None = None
    """The least that the link must run at, such as `100G`. By default that of its switch port."""
    managed: Flag = True
    """`false` when something else configures this link, as on a host with a single NIC. It is only verified."""
    other_half: Name | None = None
    """On a GB10: a second network, for the [other half of this port](clients.md#both-halves-of-a-gb10s-port)."""


class Volume(Entry):
    mount: Annotated[str, BeforeValidator(read.volume_folder)]
    """Where the server mounts it."""
    disks: Disks | None = None
    """Disks for an md array, by their names in `/dev/disk/by-id/`."""
    spares: Disks = ()
    """With `disks`: [hot spares](growing.md#hot-spares), which take over from a failed disk by themselves."""
    raid: Annotated[RaidLevel, BeforeValidator(read.raid_level)] | None = None
    """With `disks`: 0, 1, 5, 6 or 10."""
    device: Annotated[str, BeforeValidator(read.ready_device)] | None = None
    """Instead of `disks`: a ready device such as hardware RAID, in `/dev/disk/by-id/` or `/dev/mapper/`, or
    Graid's `/dev/gdgXnY`."""
    existing: Flag = False
    """Instead of `disks`: `mount` is already mounted by other means, and is left as it is. With `mount: /`, a desktop
    serves folders of its system disk, which take no quota."""
    disk_size: Capacity | None = None
    """The size of one disk, or of the device. It only lets `plan` show the capacity."""
    disk_read: Rate | None = None
    """How fast one disk, or the whole device, reads large files, such as `7000 MB/s`. It only lets `plan` and `bench`
    show the disks' ceiling."""
    disk_write: Rate | None = None
    """The same for writes."""
    chunk: Annotated[int, BeforeValidator(read.chunk_size)] | None = None
    """The stripe unit, used at creation: 512 KiB for `disks`. For a `device` that does not report its stripe,
    give it together with `data_disks`."""
    data_disks: Annotated[int, within(1, 253, "no array has that many data disks")] | None = None
    """With `device` and `chunk`: the disks in one stripe, without parity."""
    threads: Annotated[int, within(0, 64, "more md threads than that only contend")] = 8
    """RAID 5 and 6: md's worker threads for each NUMA node, capped at the number of processors."""
    stripe_cache: Annotated[int, within(17, 32768, "the kernel takes 17 to 32768 stripes")] = 8192
    """RAID 5 and 6: cached stripes, each costing one page for each disk; capped at 5% of memory."""
    beegfs: object = None
    """Makes it a BeeGFS target, which holds nothing else."""
    lustre: object = None
    """Makes it a Lustre target: a ZFS pool, which holds nothing else."""
    encryption: object = None
    """LUKS2 beneath the filesystem of a new volume. See [Encryption](encryption.md)."""


class Drive(Entry):
    disk: Annotated[str, BeforeValidator(read.ready_device)] | None = None
    """Its name in `/dev/disk/by-id/`. `SLOT: DISK` is short for this."""
    mounted: Annotated[str, BeforeValidator(read.volume_folder)] | None = None
    """Instead of `disk`: where the drive is already mounted by other means."""
    encryption: object = None
    """As for a volume, or `false`. By default it is the host's `lab_drives_encryption`."""


class Share(Entry):
    mount: Folder
    """Where clients mount it."""
    access: Access = "read-only"
    """`read-only` or `read-write`."""
    server: Text | None = None
    """A host in `nfs_servers`."""
    volume: Name | None = None
    """A name in that server's `lab_volumes`."""
    path: Folder | None = None
    """The folder on the server, inside the volume. By default the volume's mount plus the share's name, or
    `/srv/NAME` on the system disk."""
    source: Annotated[str, BeforeValidator(read.share_source)] | None = None
    """Instead of `server` and `volume`: `address:/path` on a server that others run. With `type: lustre` it is
    `NID:/NAME/FOLDER`, such as `192.0.2.5@tcp:/campus/lab`."""
    clients: Text = "clients"
    """The group that mounts it. Its hosts must be in `clients` too."""
    writers: Hosts = ()
    """Hosts that may write to a share that is read-only for the rest. There, only its `owner` and `group` can."""
    quota: Capacity | None = None
    """The most that the share may hold, as a project quota."""
    owner: Account | None = None
    """The folder's owner. A new folder belongs to root, or with `writers` to the login that Ansible uses on them. An
    existing one is left as it is."""
    group: Account | None = None
    """The folder's group, likewise. With a mode such as `2770`, new files in it stay writable for the group."""
    write_group: Account | None = None
    """A group that writes to the share, while everyone reads it. It stands for `group`, `mode` and `access`, and also
    holds for what the share has already. See [Folders](folders.md#a-share-that-a-group-writes)."""
    mode: Annotated[str, BeforeValidator(read.file_mode)] | None = None
    """The folder's mode. A new folder gets `2775` if clients write to it and it has a `group`. Otherwise a
    read-only share gets `0755`, and a read-write one `1777`: all may add files, and nobody may remove another's."""
    type: Annotated[shares.ShareType, BeforeValidator(read.one_of(*get_args(shares.ShareType)))] = "nfs"
    """`nfs`, or `beegfs`, `cephfs` or `lustre` in place of `server` and `volume`."""
    security: Annotated[str, BeforeValidator(read.one_of(*SECURITY))] = "sys"
    """`sys` believes a client's user numbers. `krb5` asks for a ticket, `krb5i` also signs, and `krb5p` also
    encrypts. See [Security](security.md)."""
    stripe: object = None
    """With `type: beegfs` or `lustre`: the pattern for new files."""
    per_user: Flag = False
    """Give each person in the roster or the directory's groups a private folder in it. It is then `read-write`."""
    user_quota: Capacity | None = None
    """With `per_user`: the most that one folder may hold, unless the roster gives a `quota`."""
    home: Flag = False
    """With `per_user`: the folder is the person's home, instead of being linked from a local one."""
    backup: Flag | None = None
    """`false` leaves it out of the [backup](backup.md). By default it is in, once the lab has one."""
    model_library: Flag | None = None
    """Let Hugging Face libraries load from it. By default that is the share named `models`."""
    snapshots: object = None
    """How many [snapshots](snapshots.md) to keep, or `false`. `true` is `{daily: 7}`, which is the default with
    `per_user`, except on a system disk. Only NFS shares have them."""
    other_clients: object = None
    """Hosts outside the inventory that may mount it, such as a campus backup server."""
    audit: Flag = False
    """Record who opens, creates, renames or removes its files. Its server then grants no NFS delegations, for any
    share. See [Audit](audit.md)."""


class NfsOptions(Entry):
    transport: Annotated[shares.Transport, BeforeValidator(read.one_of("rdma", "tcp"))] = "tcp"
    """`rdma` or `tcp`."""
    nconnect: Annotated[int, within(1, 16, "the kernel opens at most 16 connections")] | None = None
    """Connections to each server, 1 to 16: by default 8 for TCP and 1 for RDMA, where more need Linux 6.9."""
    version: Annotated[str, BeforeValidator(read.nfs_version)] = "4.2"
    """`4.2` or `4.1`."""
    read_ahead: Annotated[int, BeforeValidator(read.size(128 * KIB, 1024 * MIB, "16 MiB"))] = 16 * MIB
    """128 KiB (the kernel's default, too little for large files) to 1 GiB."""
    fallback: Flag = False
    """When RDMA does not work at the time of a run, mount over TCP and warn, instead of failing."""
    trunk: Flag = True
    """Use [every link](clients.md#several-links-to-a-server) to a server, not only the first."""


class NfsServer(Entry):
    threads: Annotated[int, within(1, 1024, "nfsd gains nothing from more than 1024 threads")] | None = None
    """By default 4 for each processor, from 16 to 256."""
    keep_old_versions: Flag = False
    """Leave NFS 3 and 4.0 as the distribution set them. A server that already has
    [other exports](servers.md#other-exports-on-the-server) keeps them without this."""


class Switch(Entry):
    os: Annotated[SwitchOs, BeforeValidator(read.one_of("enterprise", "community", dell="enterprise"))]
    """`enterprise` for Dell Enterprise SONiC, or `community`."""
    model: Text | None = None
    """The cages and modes of `Z9864F-ON`, `Z9332F-ON` and `S5232F-ON` are known. Others need `platform_file` to be
    checked offline."""
    breakouts: object = None
    """Front-panel cage: mode, such as `1: 8x100G`. Other cages keep the mode that they have."""
    roce: Flag = False
    """Lossless RoCE on the planned ports and on the hosts of their networks."""
    platform_file: Text | None = None
    """A copy of the switch's `platform.json`, in full or from the inventory's folder. Keep it where Ansible does not
    take it for an inventory, such as `host_vars/core.platform.json`."""
    mtu: Annotated[int, within(1312, 9216, "SONiC's ports carry an MTU of 1312 to 9216")] = 9100
    """Of the planned ports. No network on them may have more."""
    fec: Annotated[Fec, BeforeValidator(read.one_of("rs", "fc", "none", "auto", off="none", false="none"))] | None = (
        None
    )
    """For ports whose lanes are slower than 50G: `rs`, `fc`, `none` or `auto`. By default they keep theirs. Faster
    lanes always get `rs`."""


class People(Entry):
    roster: Text | None = None
    """A CSV file, in full or from the inventory's folder. Its usual place is `group_vars/all/people.csv`."""
    groups: object = None
    """Group name: GID."""
    directory: object = None
    """Instead of `roster`: an LDAP server or Active Directory that others run."""
    podman: Flag = False
    """Grant rootless Podman to everyone whose cell `containers` in the roster is empty."""


class Monitoring(Entry):
    notify: object = None
    """Who is told of alerts: an e-mail address, a webhook's URL, or a list of them. It needs no other setting."""
    server: Text | None = None
    """The server or client that runs the distribution's Prometheus. With `notify` it is by default the first server.
    Leave both out if the lab has a Prometheus already."""
    scrapers: Annotated[tuple[Annotated[str, BeforeValidator(read.peer)], ...], BeforeValidator(read.listed)] = ()
    """The addresses or subnets of a Prometheus of your own. Exporters answer these and `server` alone."""
    over: Annotated[str, BeforeValidator(read.one_of("storage", "management"))] = "storage"
    """`storage`: each exporter listens on one storage address. `management`: it is scraped where Ansible reaches it,
    and `scrapers` must hold the address that Prometheus has there."""
    exporter_port: Annotated[int, within(1024, 65535, "services without root use ports from 1024")] = 19100
    """Apart from 9100, so that a node exporter of your own can stay."""
    port: Annotated[int, within(1024, 65535, "services without root use ports from 1024")] = 9090
    """Of Prometheus, on loopback."""
    retention: Annotated[int, BeforeValidator(read.days)] = 30
    """How many days of figures Prometheus keeps, within 10 GiB."""
    alertmanagers: Annotated[
        tuple[Annotated[str, BeforeValidator(read.host_and_port)], ...], BeforeValidator(read.listed)
    ] = ()
    """`host:port` of each Alertmanager of your own."""
    alertmanager_port: Annotated[int, within(1024, 65535, "services without root use ports from 1024")] = 19093
    """Of the Alertmanager that `notify` sets up, on loopback."""
    smtp: Annotated[str, BeforeValidator(read.host_and_port)] | None = None
    """`host:port` of your mail relay. By default, mail goes straight to the mail server of each address's domain."""
    smtp_user: Text | None = None
    """The login at that relay. Its password is `lab_smtp_password`, in the vault."""
    smtp_from: Annotated[str, BeforeValidator(read.email_address)] | None = None
    """The sender. By default it is `mountwright@` and the full name of Prometheus's host."""
    smtp_tls: Flag | None = None
    """Whether mail needs TLS. By default it does, unless the relay is `localhost`."""
    webhook_format: Annotated[WebhookFormat, BeforeValidator(read.one_of(*get_args(WebhookFormat)))] | None = None
    """`slack`, which Mattermost and Rocket.Chat also read, `discord` or `alertmanager`. By default the URL decides."""
