"""Settle the host keys of all named hosts, before any is logged in to."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import typer

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.host.fingerprints import fingerprint
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.ssh import Endpoint
from ansible_collections.mountwright.storage.plugins.plugin_utils.enrolment import known_hosts
from ansible_collections.mountwright.storage.plugins.plugin_utils.enrolment.trust import HostKey, file_on_host
from mountwright.discovery.targets import Access
from mountwright.output import note


@dataclass(frozen=True)
class _Offer:
    host: str
    place: HostKey
    key: str
    is_changed: bool

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.key)

    @property
    def facts(self) -> str:
        news = "a CHANGED" if self.is_changed else "an unknown"
        return f"{self.host} shows {news} host key: {self.fingerprint} ({file_on_host(self.key)})"


def settle(access: Access, given: Mapping[str, str], forks: int, may_ask: bool) -> dict[str, str]:
    """Returns the hosts that cannot be trusted or reached, each with the reason. `given` has fingerprints by host."""
    variables = access.of_all() | {"ansible_connection": "ssh"}
    endpoints = {host: Endpoint.of(variables | {"ansible_host": at}) for host, at in access.addresses.items()}
    with ThreadPoolExecutor(forks) as pool:
        looks = dict(zip(endpoints, pool.map(_look, endpoints, endpoints.values()), strict=True))
    failures = {host: look for host, look in looks.items() if isinstance(look, str)}
    offers = [look for look in looks.values() if isinstance(look, _Offer)]
    confirmed = _ask([offer for offer in offers if offer.host not in given]) if may_ask else []
    for offer in offers:
        try:
            _accept(offer, offer.fingerprint if offer in confirmed else given.get(offer.host))
        except (Fault, OSError) as error:
            failures[offer.host] = str(error)
    return failures


def _look(host: str, endpoint: Endpoint) -> _Offer | str | None:
    """Nothing if its key is trusted already, and the reason if it shows none."""
    try:
        place = HostKey(endpoint, None)
        if place.is_trusted("Check its name, or give it as NAME=ADDRESS."):
            return None
        return _Offer(host, place, place.offered(), bool(known_hosts.keys_of(place.file, place.alias)))
    except (Fault, OSError) as error:
        return str(error)


def _ask(offers: list[_Offer]) -> list[_Offer]:
    """One question for all new hosts. A changed key may be an intruder's, so each gets its own."""
    questions = [[offer for offer in offers if not offer.is_changed], *([each] for each in offers if each.is_changed)]
    confirmed = []
    for asked in filter(None, questions):
        note("\n".join(offer.facts for offer in asked), "bold yellow")
        note("At each host's screen, run `ssh-keygen -lf /etc/ssh/FILE` on the file named above.")
        if typer.confirm("Does it print the same fingerprint on each?", err=True):
            confirmed += asked
    return confirmed


def _accept(offer: _Offer, expected: str | None) -> None:
    if not expected:
        option = f"--host-key {offer.host}={offer.fingerprint}"
        raise Fault(f"{offer.facts}. Compare it with `ssh-keygen -lf` at its screen, and then pass {option}.")
    if offer.fingerprint.removeprefix("SHA256:") != expected.removeprefix("SHA256:"):
        raise Fault(f"It shows the host key {offer.fingerprint}, not {expected}. Nothing was sent; check the address.")
    place = offer.place
    place.accept([offer.key])
    note(f"Trusted {offer.fingerprint} for {place.alias} in {place.file}.")
    if not place.is_trusted():
        raise Fault(f"Another known_hosts file has an old or revoked key for {place.alias}. Remove it there.")
    if known_hosts.is_shared(place.file, place.alias, offer.key):
        fix = "If that is another machine, renew it later with `mountwright rejoin --new-identity`."
        note(f"warning: {place.file} has the key of {offer.host} under another name too. {fix}", "yellow")
