"""Tell an inventory's files from what else lies in its folder: documents, outputs, backups and copies."""

import os
import re
import tarfile
from pathlib import Path

from ..people import ledger
from ..planner.groups import GROUPS

YAML_SUFFIXES = (".yml", ".yaml", ".json")
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
_INVENTORY_SUFFIXES = (*YAML_SUFFIXES, ".ini", ".toml")
_UNRELATED_SUFFIXES = (".md", ".rst", ".html", ".pdf", ".png", ".jpg", ".svg", ".mk", ".uids", ".retry")
_DOCUMENT = re.compile(r"(?i)readme|(licen[cs]e|copying|changelog|(gnu)?makefile|justfile|dockerfile)(\.|$)")
_OUR_OUTPUT = re.compile(
    r"""(?x)
    \A\#\ Written\ by\ Mountwright\                      # monitoring
    | \A\#cloud-config | \Ainstance-id:\ mountwright-    # cloud-init
    | \A\{\s*"ok":\s*(true|false)                        # --json
    | \A\{\s*"format":\s*"mountwright-                   # bench
    | \Ashare,user,name,state,used_bytes                 # usage --csv
    | \A(---|\{)\s*"?apiVersion"?:                       # export kubernetes
    | \A\#!.*\n\#.*`mountwright\ export\ slurm`
    """
)
_SETTING = re.compile(r"""(?m)^\$ANSIBLE_VAULT;|^[^#;\n]*\b(lab|ansible)_\w+["']?[ \t]*[:=]""")
_INI_GROUP = re.compile(r"(?m)^[ \t]*\[[\w.-]+(:\w+)?\][ \t\r]*(#.*)?$")
_INI_HOST = re.compile(r"(?m)^[\w.:\[\]-]+[ \t]+\w+=")
_YAML_GROUP = re.compile(rf"""(?m)(^|\{{)[ \t]*["']?(hosts|children|vars|plugin|{"|".join(GROUPS)})["']?:""")
_COPY_WORDS = r"old|orig(inal)?|bak|backup|save|copy|prev(ious)?|example|sample|template|dist|\d{4}-?\d\d-?\d\d"
_COPY_MARK = re.compile(rf"(?i)[ ._(-]+({_COPY_WORDS})(?![a-z])[\d_-]*\)?| \(?\d+\)?|^(copy of |({_COPY_WORDS})[._-])")
_BACKUP = re.compile(rf"(?i)(~|#|\.({_COPY_WORDS}|swp|disabled|off|rej|j2)[\d._-]*)$")


def sample(path: Path) -> str:
    """The ASCII of a file's start, which is all that these rules look at."""
    try:
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            return file.read(2**20).replace(b"\0", b"").decode("ascii", "ignore")
    except OSError:
        return ""


def is_document(path: Path) -> bool:
    is_named_so = bool(_DOCUMENT.match(path.name)) and path.suffix not in _INVENTORY_SUFFIXES
    return is_named_so or path.suffix.lower() in _UNRELATED_SUFFIXES or path.name == "ansible.cfg"


def is_backup(path: Path) -> bool:
    """Named so that Ansible passes over it, on purpose."""
    return bool(_BACKUP.search(path.name))


def is_archive(path: Path) -> bool:
    """Such as a container image, whose text can look like anything."""
    try:
        return path.is_file() and tarfile.is_tarfile(path)
    except (OSError, EOFError):
        return False


def has_settings(path: Path) -> bool:
    return bool(_SETTING.search(sample(path)))


def has_second_suffix(path: Path) -> bool:
    """As in lab.yml.txt, which an editor added; or lab.YML."""
    return path.suffix not in _INVENTORY_SUFFIXES and any(each.lower() in _INVENTORY_SUFFIXES for each in path.suffixes)


def may_be_inventory(path: Path) -> bool:
    """Whether a file that lies in an inventory's folder may say anything about hosts. In doubt, it may."""
    text = sample(path)
    if is_document(path) or _OUR_OUTPUT.search(text):
        return False
    if path.suffix in (".log", ".out"):
        return any(f"[{group}]" in text.splitlines() for group in GROUPS)
    if text.startswith("#!"):
        # Ansible runs every program that it finds, and so would run the one that starts it.
        return "--list" in text or not re.search(r"\b(mountwright|ansible-playbook) ", text)
    if path.suffix.lower() in TABLE_SUFFIXES:
        return not ledger.path_beside(path).exists()
    if path.suffix in _INVENTORY_SUFFIXES or has_second_suffix(path) or re.match(r"(?i)hosts|inventory", path.name):
        return True
    is_program = text.startswith("ELF", 1) and os.access(path, os.X_OK)
    has_signs = any(sign.search(text) for sign in (_INI_GROUP, _INI_HOST, _YAML_GROUP, _SETTING))
    return has_signs or is_program or not os.access(path, os.R_OK)


def original_of(path: Path) -> Path | None:
    """The file beside it that its name makes it a copy of, as hosts.ini is for hosts.ini.example and hosts_old.ini."""
    names = [_COPY_MARK.sub("", path.name)]
    if has_second_suffix(path):
        names.append(path.stem)
    return next((path.parent / name for name in names if name != path.name and (path.parent / name).is_file()), None)
