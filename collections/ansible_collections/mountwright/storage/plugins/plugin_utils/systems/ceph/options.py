"""`lab_ceph.config`: Ceph's own options, less those that the plan sets, that undo a guard, or that are secret."""

import re
from collections.abc import Iterator

from ...core import spellings
from ...core.problems import Problems
from ...core.reader import Reader
from ...core.spellings import BadValue

Config = dict[str, dict[str, str]]

_PATH = "lab_ceph.config"
_AUTOTUNE = "osd_memory_target_autotune"
_PLANNED = {
    r"public_(network|addrv?|bind_addr).*|mon_host|mon_initial_members": "`network` and `monitors`",
    r"cluster_(network|addr).*": "`cluster_network`",
    r"osd_pool_default_(size|min_size|type|erasure_code_profile)|mon_allow_pool_size_one": "`replicas` and `erasure`",
    r"osd_pool_default_crush_rule|osd_crush_chooseleaf_type|crush_location.*": "`failure_domain`",
    r"container_image|mgr/cephadm/use_repo_digest": "`image`",
}
_GUARDS = {
    r"auth_(.*_required|supported)|(mon_)?auth_allow_insecure_.*": "it decides who may use the cluster",
    r"mon_allow_pool_delete": "with it, one command deletes a pool and all its data",
    r"mon_warn_on_(pool_no_redundancy|insecure_.*|too_few_osds)": "it would hide a danger from `verify`",
    r"(bluestore|ms)_(csum_type|crc_.*)": "it decides whether damaged data is noticed",
    r"osd_crush_update_on_start|osd_crush_initial_weight": "new disks would then hold no data",
    r"mon_osd_(near|backfill)?full_ratio": "Ceph reads it only while a cluster is made, and the plan counts on it",
    r"fsid|.*_inject_.*|.*_debug_.*|enable_experimental_.*|osd_find_best_info_ignore_history_les": "it can lose data",
}
_SECRET = re.compile(r"(.*[_/])?(key|encryption_keys|keyring|password|passphrase|secret|token)")
_LOGIN_IN_URL = re.compile(r"://[^/\s]*@")

_section = spellings.matching(
    r"(global|(mon|mgr|osd|mds|client)(\.[\w.-]+)?)(/\w+:[\w.-]+){0,2}",
    "Ceph has no such section",
    "Put options under global, mon, mgr, osd, mds or client; or one like osd.3, osd/host:NAME or osd/class:ssd.",
)


def _option(written: object) -> str:
    """Ceph takes spaces and dashes for underscores."""
    name = re.sub(r"[ _-]+", "_", spellings.text(written))
    if not re.fullmatch(r"[a-z]\w*(/[\w.]+)*", name, re.ASCII):
        raise BadValue("this is not an option's name", "Write it as `ceph config ls` does.")
    return name


def _value(written: object) -> str:
    text = str(written).lower() if isinstance(written, bool) else spellings.text(written)
    if not text or not text.isprintable():
        raise BadValue("an option takes one line of text", "Give it a value, or remove it.")
    return text


def _refusals(option: str, value: object) -> Iterator[tuple[str, str]]:
    for pattern, settings in _PLANNED.items():
        if re.fullmatch(pattern, option):
            yield "the plan sets this option", f"Remove it, and use {settings} in lab_ceph."
    for pattern, reason in _GUARDS.items():
        if re.fullmatch(pattern, option):
            yield f"Mountwright does not set this option, since {reason}", "Remove it."
    if _SECRET.fullmatch(option.lower()) or _LOGIN_IN_URL.search(str(value)):
        yield "this is a secret, and the plan is printed and logged", "Set it yourself, with `ceph config set`."


def plan_config(written: object, has_client_with_disks: bool, problems: Problems) -> Config:
    reader, config = Reader(problems, None), Config()
    for key, options in reader.mapping(written, _PATH).items():
        if section := reader.value(_section, key, f"{_PATH}.{key}"):
            config[section] = _read_section(options, f"{_PATH}.{key}", reader)
    given = {option for options in config.values() for option in options}
    # cephadm would give OSDs 70% of a host's memory, by a setting for that host which outranks the inventory's.
    if (has_client_with_disks or "osd_memory_target" in given) and _AUTOTUNE not in config.get("osd", {}):
        config.setdefault("osd", {})[_AUTOTUNE] = config.get("global", {}).get(_AUTOTUNE, "false")
    return {section: dict(sorted(options.items())) for section, options in sorted(config.items()) if options}


def _read_section(written: object, section: str, reader: Reader) -> dict[str, str]:
    options: dict[str, str] = {}
    for key, raw in reader.mapping(written, section).items():
        path = f"{section}.{key}"
        if not (option := reader.value(_option, key, path)):
            continue
        if refusal := next(_refusals(option, raw), None):
            reader.error(path, *refusal)
        elif option in options:
            reader.error(path, "the option is listed twice", "Remove one.", key)
        elif value := reader.value(_value, "" if raw is None else raw, path):
            options[option] = value
    return options
