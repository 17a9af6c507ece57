"""Settle a reinstalled desktop's host key, and find out how to log in to it."""

import re
from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.action import ActionBase

from ..module_utils.core.faults import Fault
from ..module_utils.core.returned import UntrustedKey
from ..module_utils.core.run import Run
from ..module_utils.host.fingerprints import fingerprint
from ..plugin_utils.core.ssh import Endpoint
from ..plugin_utils.enrolment import known_hosts
from ..plugin_utils.enrolment.trust import HostKey, admin_key, file_on_host

QUESTION = "Trust this host key? (yes/no)"


class ActionModule(ActionBase):  # type: ignore[misc]
    _requires_connection = False

    def run(self, *, task_vars: dict[str, Any]) -> dict[str, Any]:
        run, host = Run(check_mode=self._task.check_mode), task_vars["inventory_hostname"]
        try:
            if not (endpoint := Endpoint.of(task_vars["hostvars"][host])):
                raise Fault(f"{host} is not reached by ssh, so it cannot be rejoined. Run site.yml on it.")
            address = self._task.args.get("address")
            if address and not re.fullmatch(r"[\w:][\w.:%-]*", address):
                raise Fault(f"{address} is not an address. Give a name or an IP address alone.")
            key = HostKey(endpoint, address)
            if (keys := self._task.args.get("keys")) is not None:
                run.do(f"file {len(keys)} host keys under {key.alias}", lambda: key.accept(list(keys)))
            elif not self._task.args.get("only_look"):
                self._settle(run, host, key)
            elif not key.is_trusted():
                run.result["untrusted"] = _untrusted(host, key, key.offered())
        except (Fault, OSError) as error:
            return run.outcome(False) | {"failed": True, "msg": str(error)}
        for warning in run.warnings:
            self._display.warning(warning)
        return run.outcome(False)

    def _settle(self, run: Run, host: str, key: HostKey) -> None:
        is_trusted, offered = key.is_trusted(), key.offered()
        found, given = fingerprint(offered), str(self._task.args.get("host_key") or "").strip()
        if given and found.removeprefix("SHA256:") != given.removeprefix("SHA256:") and not is_trusted:
            raise Fault(f"{host} shows the host key {found}, not {given}. Nothing was sent to it; check the address.")
        if not is_trusted:
            if not given:
                self._ask(run, host, key, offered)
            run.result["former_keys"] = known_hosts.keys_of(key.file, key.alias)
            run.do(f"trust {found} for {key.alias} in {key.file}", lambda: key.accept([offered]))
            if run.check_mode:
                raise Fault(f"Check mode stores no host key, so it cannot log in to {host} and say more.")
            if not key.is_trusted():
                raise Fault(f"Another known_hosts file has an old or revoked key for {key.alias}. Remove it there.")
        if known_hosts.is_shared(key.file, key.alias, offered):
            run.warn(
                f"{key.file} has this host key under another name too. If that is another machine, use --new-identity."
            )
        works, named = key.key_login_works(), self._task.args.get("admin_key")
        run.result["admin"] = key.user
        run.result["key_works"] = works
        run.result["admin_key"] = "" if works and not named else admin_key(named, key.identities)
        run.result["ssh_arguments"] = key.ssh_arguments()

    def _ask(self, run: Run, host: str, key: HostKey, offered: str) -> None:
        untrusted = _untrusted(host, key, offered)
        facts = untrusted["facts"]
        try:
            answer = self._display.prompt_until(f"{facts}\n{QUESTION}", seconds=600)
        except AnsibleError:
            answer = b""
        if answer.strip().lower() not in (b"y", b"yes"):
            run.result["untrusted"] = untrusted
            raise Fault(f"{facts}\nIf it does, give it as --host-key (with ansible-playbook: -e lab_host_key=).")


def _untrusted(host: str, key: HostKey, offered: str) -> UntrustedKey:
    is_changed, file = bool(known_hosts.keys_of(key.file, key.alias)), file_on_host(offered)
    facts = (
        f"{host} shows {'a CHANGED' if is_changed else 'an unknown'} host key: {fingerprint(offered)}\n"
        f"At its screen, this must print the same: ssh-keygen -lf /etc/ssh/{file}"
    )
    return {"fingerprint": fingerprint(offered), "is_changed": is_changed, "file": file, "facts": facts}
