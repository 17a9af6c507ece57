"""Read single values as people write them. Each reader returns the one canonical form or raises `BadValue`."""

import re
from collections.abc import Callable
from ipaddress import IPv4Address, IPv4Interface, IPv4Network

from ...module_utils.core.units import DAY, YEAR, parse_size, parse_time
from ...module_utils.core.wording import format_size as format_size
from ...module_utils.switches.modes import NoSuchMode, groups_of
from .problems import suggest

KIB, MIB, GIB = 2**10, 2**20, 2**30


class BadValue(ValueError):
    def __init__(self, reason: str, fix: str) -> None:
        super().__init__(reason)
        self.reason = reason
        self.fix = fix


def text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise BadValue("one piece of text belongs here", "Write a single value, in quotes if YAML misreads it.")
    return str(value).strip()


def whole_number(low: int, high: int, limit: str) -> Callable[[object], int]:
    def read(value: object) -> int:
        fix = f"Use a whole number from {low} to {high}."
        digits = re.fullmatch(r"(-?[0-9]{1,18})(\.0{0,2})?", str(value).strip())  # 1.000 may be a thousand
        if not digits:
            raise BadValue("this is not a whole number", fix)
        if not low <= int(digits[1]) <= high:
            raise BadValue(limit, fix)
        return int(digits[1])

    return read


def flag(value: object) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise BadValue("this is neither true nor false", "Write true or false.")
    return word in ("true", "yes", "on", "1")


def one_of(*words: str, **synonyms: str) -> Callable[[object], str]:
    def read(value: object) -> str:
        word = re.sub(r"[\s_/]+", "-", text(value).lower())
        word = synonyms.get(word, word)
        if word not in words:
            raise BadValue(f"the choices are {', '.join(words)}", suggest(word, words))
        return word

    return read


def size(low: int, high: int, example: str) -> Callable[[object], int]:
    def read(value: object) -> int:
        if (amount := parse_size(text(value))) is None:
            raise BadValue("this is not a size", f"Write a number and a unit, such as {example}; decimals take a dot.")
        if not low <= amount <= high:
            bounds = f"{format_size(low, binary=True)} to {format_size(high, binary=True)}"
            raise BadValue(f"{amount} bytes is outside {bounds}", f"Give the size with its unit, such as {example}.")
        return amount

    return read


def rate(value: object) -> int:
    """In bytes a second, as a data sheet prints it."""
    parts = re.fullmatch(r"(.+?[MG]i?B)\s*(?:/\s*s(?:ec)?|ps)", without_separators(text(value)))
    if not parts:
        raise BadValue("this is not a rate in bytes", "Write it like 7000 MB/s or 7 GB/s.")
    return size(MIB, 2**40, "7000 MB/s")(parts[1])


def without_separators(written: str) -> str:
    """`7,000` is 7000. `1,5` stays as it is, to be refused."""
    return re.sub(r"(?<![\d.,])[1-9]\d{0,2}([,_ ])\d{3}(\1\d{3})*(?![\d,])", lambda m: m[0].replace(m[1], ""), written)


def format_rate(amount: float) -> str:
    unit, base = ("GB/s", 10**9) if amount >= 10**9 else ("MB/s", 10**6)
    return f"{float(f'{amount / base:.3g}'):g} {unit}"


def days(value: object) -> int:
    seconds = parse_time(text(value), smallest=DAY, largest=YEAR, bare=DAY)
    is_whole = re.match(r"0*[0-9]{1,5}\s*([dwy]|$)", text(value).lower())  # 1.000 may be a thousand
    if not seconds or not is_whole:
        raise BadValue("this is not a number of days", "Write it like 30 days, 6 weeks or 1 year.")
    return int(seconds / DAY)


def sha256(value: object) -> str:
    """Also as `sha256sum` prints it, or with `sha256:` in front."""
    digest = re.fullmatch(r"(?:sha256:\s*)?([0-9a-f]{64})(\s+\S.*)?", text(value).lower())
    if not digest:
        raise BadValue("this is not a SHA-256", "Copy the 64 hex digits that the maker publishes, in quotes.")
    return digest[1]


def raid_level(value: object) -> int:
    level = re.fullmatch(r"(?:raid)?[\s_-]*0?(0|1|5|6|10)", text(value).lower().replace("1+0", "10"))
    if not level:
        raise BadValue("this RAID level is not supported", "Use 0, 1, 5, 6 or 10.")
    return int(level[1])


def chunk_size(value: object) -> int:
    amount = size(4 * KIB, 16 * MIB, "512 KiB")(value)
    if amount & (amount - 1):
        raise BadValue("md needs a chunk that is a power of two", "Use a size such as 128 KiB or 512 KiB.")
    return amount


def nfs_version(value: object) -> str:
    version = re.fullmatch(r"(?:nfs)?\s*v?(4\.[12])", text(value).lower())
    if not version:
        raise BadValue("only NFS 4.1 and 4.2 are supported", "Use 4.2, or 4.1 for a server that lacks it.")
    return version[1]


def file_mode(value: object) -> str:
    """YAML reads 0755 as 493 and 755 as 755. Only one reading gives the owner rwx, so that one was meant."""
    if isinstance(value, str) and (digits := re.fullmatch(r"(?:0o|0)?([0-7]{3,4})", value.strip())):
        return digits[1].zfill(4)
    if isinstance(value, int):
        for reading in (str(value), f"{value:o}"):
            if re.fullmatch(r"[0-7]?7[0-7]{2}", reading):
                return reading.zfill(4)
    raise BadValue("this is not a clear file mode", 'Write it in octal and in quotes, such as "2775".')


def _interface(value: object, example: str) -> IPv4Interface:
    try:
        return IPv4Interface(re.sub(r"\s*/\s*|\s+(netmask\s+)?", "/", text(value)))
    except ValueError:
        reason = "only IPv4 is supported" if ":" in str(value) else "this is not valid IPv4"
        raise BadValue(reason, f"Write it like {example}, with no leading zeros.") from None


def subnet(value: object) -> IPv4Network:
    written = _interface(value, "192.0.2.0/24")
    network = written.network
    if not 8 <= network.prefixlen <= 30:
        raise BadValue("a storage subnet needs a prefix from /8 to /30", "Write it like 192.0.2.0/24.")
    if written.ip != network.network_address:
        raise BadValue("this is a host's address, not a subnet", f"Write {network}.")
    if not _usable(written.ip):
        raise BadValue("hosts cannot use this range", "Use a private range, such as 10.20.1.0/24.")
    return network


def _usable(address: IPv4Address) -> bool:
    return not (address.is_loopback or address.is_multicast or address.is_reserved or address.packed[0] == 0)


def host_address(value: object) -> str:
    """`192.0.2.1`, or `192.0.2.1/24` when a prefix or netmask was given."""
    written = _interface(value, "192.0.2.1")
    return str(written) if re.search(r"[/\s]", text(value)) else str(written.ip)


def peer(value: object) -> str:
    """One address, or a subnet that is not the whole world."""
    written = _interface(value, "192.0.2.5")
    if written.network.prefixlen < 16:
        raise BadValue("this would admit too many hosts", "Give the one address, or a subnet from /16.")
    is_subnet = written.network.prefixlen < 32 and written.ip == written.network.network_address
    return str(written.network if is_subnet else written.ip)


def matching(pattern: str, reason: str, fix: str) -> Callable[[object], str]:
    def read(value: object) -> str:
        if not re.fullmatch(pattern, text(value), re.ASCII):
            raise BadValue(reason, fix)
        return text(value)

    return read


name = matching(
    r"[A-Za-z0-9][\w.-]{0,63}",
    "a name ends up in paths and config files, so it must be plain",
    "Use up to 64 letters, digits, dots, dashes and underscores, starting with a letter or digit.",
)
interface_name = matching(
    r"[A-Za-z][\w.-]{0,14}",
    "the kernel takes interface names of up to 15 letters, digits, dots, dashes and underscores",
    "Copy the name from `ip link` on the host.",
)
dns_name = matching(
    r"([A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?\.){1,8}[A-Za-z]{2,63}",
    "this is not a DNS name",
    "Write it like s3.lab.internal, with no scheme or port.",
)
web_address = matching(
    r"https?://[\w.-]+(:\d+)?(/[\w./%+~=?&:@,-]*)?",
    "this is not a plain web address",
    "Start it with https://, and leave any login out.",
)
host_and_port = matching(
    r"[A-Za-z0-9][\w.-]{0,252}:\d{1,5}", "this is not a host with a port", "Write it like host.lab.internal:9093."
)
EMAIL_ADDRESS = r"[A-Za-z0-9._%+'=-]{1,64}@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+"
email_address = matching(EMAIL_ADDRESS, "this is not an e-mail address", "Write it like storage@example.edu.")
_account = matching(
    r"\w[\w.@-]{0,63}", "this is not a user or group", "Give a name that the server knows, or the number."
)


def account(value: object) -> str:
    written = _account(value)
    if re.fullmatch(r"[\d.]+", written):
        return str(whole_number(0, 2**32 - 2, "no user or group has such a number")(written))
    return written


def switch_port(value: object) -> str:
    parts = re.fullmatch(r"(\w[\w.-]*)\s*:\s*(\d{1,3})(?:\s*/\s*(\d{1,2}))?", text(value), re.ASCII)
    if not parts:
        raise BadValue("this is not a switch port", 'Write "switch:cage/child" or "switch:cage", in quotes.')
    return f"{parts[1]}:{int(parts[2])}" + (f"/{int(parts[3])}" if parts[3] else "")


def link_speed(value: object) -> int:
    """In Mb/s."""
    speed = re.fullmatch(r"([0-9]{1,4}(?:\.5)?) ?g(?:b|be|bps|b/s|bit/s)?", text(value).lower())
    if not speed:
        raise BadValue("this is not a link speed", "Write it like 100G.")
    return int(float(speed[1]) * 1000)


def breakout_mode(value: object) -> str:
    """`8 x 100 GbE` is `8x100G`."""
    mode = re.sub(r"\s", "", text(value)).upper().replace("\N{MULTIPLICATION SIGN}", "x").replace("X", "x")
    mode = re.sub(r"G(BPS|B/S|BE|B|E)", "G", mode)
    mode = re.sub(r"(x\d{2,3})(?![\dG])", r"\1G", mode)
    try:
        groups_of(mode[:200])
    except NoSuchMode as bad:
        raise BadValue(bad.reason, bad.fix) from None
    return mode[:200]


def folder(value: object) -> str:
    """An absolute path that is safe in exports, unit files and shells. Spaces and any alphabet are fine."""
    written = text(value)
    parts = [part for part in written.split("/") if part not in ("", ".")]
    if not written.startswith("/"):
        raise BadValue("the path is not absolute", "Start it with a slash.")
    if ".." in parts:
        raise BadValue("`..` leads out of the folder", "Write the path in full.")
    if odd := re.search(r"[^\w /.+@=~-]", written):
        raise BadValue(
            f"{odd[0]!r} is not safe in a config file", "Use letters, digits, spaces and . + @ = ~ - _ in paths."
        )
    if any(part != part.strip() for part in parts):
        raise BadValue("a folder's name starts or ends with a space", "Remove the space.")
    if len(written.encode()) > 1024 or any(len(part.encode()) > 255 for part in parts):
        raise BadValue("NFS takes paths of up to 1024 bytes, 255 for each folder", "Use a shorter path.")
    return "/" + "/".join(parts)


def volume_folder(value: object) -> str:
    path = folder(value)
    if " " in path or not path.isascii():
        raise BadValue("exports cannot name a mount point with spaces or accents", "Use a path such as /srv/pool.")
    return path


def nfs_source(value: object) -> str:
    server, colon, path = text(value).partition(":")
    if not colon or not re.fullmatch(r"[A-Za-z0-9]([A-Za-z0-9.-]{0,251}[A-Za-z0-9])?", server):
        raise BadValue("this is not an NFS source", "Write address:/path, such as 192.0.2.5:/export/data.")
    if re.fullmatch(r"[0-9.]+", server):
        server = host_address(server)
    return f"{server.lower()}:{folder(path)}"


def _nid(value: str) -> str:
    """As LNet prints it."""
    parts = re.fullmatch(r"([0-9.]+)@(tcp|o2ib)(\d{0,4})", value.strip().lower())
    if not parts:
        raise BadValue(f"{value!r} is not an LNet address", "Write it like 192.0.2.5@tcp or 192.0.2.5@o2ib1.")
    return f"{host_address(parts[1])}@{parts[2]}{int(parts[3] or 0) or ''}"


def lustre_source(value: object) -> str:
    """Commas part the addresses of one management server, and colons part it from those that can take over."""
    servers, _, path = text(value).partition(":/")
    if not re.fullmatch(r"[\w-]{1,8}", path.partition("/")[0], re.ASCII):
        reason = "this is not a Lustre source, whose filesystem has a name of up to 8 characters"
        raise BadValue(reason, "Write NID:/NAME or NID:/NAME/FOLDER, such as 192.0.2.5@tcp:/campus/lab.")
    nids = ":".join(",".join(map(_nid, server.split(","))) for server in servers.split(":"))
    return f"{nids}:{folder(f'/{path}')}"


def is_lustre_source(source: str) -> bool:
    return "@" in source.partition(":/")[0]


def share_source(value: object) -> str:
    return lustre_source(value) if is_lustre_source(text(value)) else nfs_source(value)


def _device_path(value: object, pattern: str) -> str:
    path = text(value).rstrip("/")
    if not re.fullmatch(pattern, path, re.ASCII):
        raise BadValue(
            "this is not a stable disk name; one that can move may mean another disk after a reboot",
            "Use the disk's link in /dev/disk/by-id/ (`ls -l /dev/disk/by-id` on the server).",
        )
    return path


_BY_ID = r"/dev/disk/by-id/\w[\w#+.:=@-]{0,254}"


def disk(value: object) -> str:
    return _device_path(value, _BY_ID)


def ready_device(value: object) -> str:
    return _device_path(value, rf"{_BY_ID}|/dev/gdg\d+n\d+|/dev/mapper/\w[\w+.-]*")


def listed(value: object) -> object:
    """A lone value where a list belongs is a list of one; `a, b` is a list of two."""
    return re.split(r"\s*,\s*", value.strip()) if isinstance(value, str) else value
