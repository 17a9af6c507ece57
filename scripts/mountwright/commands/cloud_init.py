import re
from pathlib import Path
from typing import Annotated

import typer
import yaml

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.plugin_utils.enrolment import trust
from mountwright import options
from mountwright.answers import answer, refuse, require_plan
from mountwright.commands.desktops import plan_for_desktop
from mountwright.output import say


def cloud_init(
    host: options.Desktop,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="Write the files to this folder.")],
    inventory: options.Sources = None,
    user: Annotated[
        str | None,
        typer.Option("--user", "-u", metavar="USER", help="The administrator's login. By default, ansible_user."),
    ] = None,
    admin_key: options.AdminKey = None,
    as_json: options.Json = False,
    extra_vars: options.ExtraVars = None,
    vault_ids: options.VaultIds = None,
    ask_vault: options.AskVault = False,
) -> None:
    """Write cloud-init data to reinstall a desktop.

    The files hold no secret. It contacts no host.
    """
    source = options.inventory_options(inventory, extra_vars, vault_ids, ask_vault)
    planned = source.plan()
    lab, plan = require_plan(plan_for_desktop(planned, host), as_json)
    if not (admin := user or lab.declared.logins.get(host)):
        refuse(
            "--user", f"the inventory has no ansible_user for {host}", "Name the administrator with --user.", as_json
        )
    try:
        key = trust.admin_key(admin_key, [f"~/.ssh/id_{kind}" for kind in ("ed25519", "ecdsa", "rsa")])
        data = user_data(host, admin, key, has_directory=bool(plan["directory"]))
        named = {"local-hostname": host} if "hostname" in data else {}
        files = {
            output / "user-data": _cloud_config(data),
            output / "meta-data": yaml.safe_dump({"instance-id": f"mountwright-{host}", **named}),
            output / "autoinstall.yaml": _cloud_config(autoinstall(data)),
        }
        if taken := [path for path, text in files.items() if path.exists() and path.read_text() != text]:
            refuse(
                "--output", "it exists and differs", "Move it away, or choose another folder.", as_json, str(taken[0])
            )
        output.mkdir(parents=True, exist_ok=True)
        for path, text in files.items():
            path.write_text(text)
    except Fault as fault:
        refuse("--admin-key", "there is no key to use", str(fault), as_json)
    except (OSError, UnicodeError) as error:
        refuse("--output", f"it cannot be written ({error})", "Choose another folder.", as_json, str(output))
    if as_json:
        answer({"files": list(map(str, files))}, planned.problems)
    else:
        say(f"Wrote user-data and meta-data to {output}, and autoinstall.yaml for Ubuntu's own installer.")
        say(f"After the install, run: {source.command('rejoin', host)}")


def _cloud_config(data: dict[str, object]) -> str:
    return f"#cloud-config\n{yaml.safe_dump(data, sort_keys=False, width=9999)}"


def autoinstall(data: dict[str, object]) -> dict[str, object]:
    """Ubuntu's installer applies plain user data to itself, and not to the system that it installs.

    It is a file of its own, since cloud-init complains of this key where there is no such installer.
    """
    return {
        "autoinstall": {
            "version": 1,
            "interactive-sections": ["storage"],  # or it would erase the largest disk
            "ssh": {"install-server": True, "allow-pw": data["ssh_pwauth"]},
            "user-data": data,
        }
    }


def user_data(host: str, admin: str, key: str, has_directory: bool) -> dict[str, object]:
    """No secret is in it, so it may lie on any stick."""
    return {
        # cloud-init would name the host 192.0.2.50 "192".
        **({} if re.fullmatch(r"[0-9.]+", host) else {"hostname": host}),
        "manage_etc_hosts": "localhost",
        "users": [
            {
                "name": admin,
                "shell": "/bin/bash",
                "sudo": "ALL=(ALL) NOPASSWD: ALL",
                "lock_passwd": True,
                "ssh_authorized_keys": [key],
            }
        ],
        "ssh_pwauth": has_directory,  # whose people log in by password; the administrator has none
        "ssh_deletekeys": True,  # factory images have shipped with the same keys
        "package_upgrade": False,
    }
