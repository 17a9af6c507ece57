"""Why a run must not start on a switch: what cannot be done, and what nobody has consented to."""

from __future__ import annotations

from collections.abc import Iterator

from ..core.plan.switches import Switch
from . import marks
from .state import Change, Port, State
from .work import Work, own_vlans


def objections(plan: Switch, state: State, work: Work, disrupt: list[str], reboot: bool) -> Iterator[str]:
    name = plan["name"]
    harms: dict[int, list[str]] = {}
    for cage in work.breakouts:
        for place, port in state.ports_in(cage).items():
            harms.setdefault(cage, []).extend(f"port {state.label(place)} {loss}" for loss in _losses(port))
    for change in work.changes:
        if change.place[0] in work.breakouts:
            continue
        port_name = f"port {state.label(change.place)}"
        harms.setdefault(change.place[0], []).extend(f"{port_name} {harm}" for harm in _harms(plan, change))
        for obstacle in change.before.obstacles:
            yield f"{port_name.capitalize()} ({change.before.name}) {obstacle}. Undo that, or use another port."
    for cage, found in sorted(harms.items()):
        if found and str(cage) not in disrupt:
            what = f"go from {state.modes.get(cage)} to {work.breakouts[cage].mode}" if cage in work.breakouts else ""
            yield (
                f"Cage {cage} must {what or 'change'}, and {'; '.join(found)}. To allow that for one run, pass "
                f"--disrupt {name}:{cage} (with ansible-playbook: -e lab_disrupt={name}:{cage})."
            )
    if plan["roce"] and state.roce_obstacle:
        yield f"Lossless RoCE cannot be set up: {state.roce_obstacle}"
    if plan["roce"] and state.roce is False and not reboot:
        yield (
            "Turning RoCE on reboots the switch. To allow that for one run, pass "
            f"--reboot {name} (with ansible-playbook: -e lab_reboot={name})."
        )


def _losses(port: Port) -> Iterator[str]:
    """What a breakout, which deletes the port, would end."""
    if port.link_speed:
        yield "has a live link"
    if port.vlans:
        yield f"is in {port.membership()}"
    elif port.description not in ("", marks.SPARE):
        yield f'is described as "{port.description}"'
    if port.addresses and not port.has_factory_address:
        yield f"is routed with {' '.join(port.addresses)}"
    if port.mentioned_in:
        yield f"is named in {', '.join(port.mentioned_in)}"
    yield from port.obstacles


def _harms(plan: Switch, change: Change) -> Iterator[str]:
    before, after = change.before, change.after
    foreign = before.vlans - own_vlans(plan, before)
    if left := sorted(foreign - after.vlans):
        yield f"would leave VLAN {left[0]}, which the inventory does not own"
    if before.addresses != after.addresses and (before.link_speed or not before.has_factory_address):
        yield f"would lose its address {' '.join(before.addresses)}"
    if before.link_speed and (before.speed, before.fec) != (after.speed, after.fec):
        yield "has a live link, which a new speed or FEC would interrupt"
    if foreign & after.vlans and after.mtu < before.mtu:
        yield f"carries VLANs outside the inventory, and its MTU would drop from {before.mtu} to {after.mtu}"
    if foreign & after.vlans and change.turns_lossless and "PORT_QOS_MAP" in before.mentioned_in:
        yield "carries VLANs outside the inventory, and its QoS settings would be replaced"
    if foreign & after.vlans and after.enabled and not before.enabled:
        yield "is shut down, and would come up with VLANs that are outside the inventory"
