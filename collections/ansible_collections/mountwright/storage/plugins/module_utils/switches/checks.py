"""What `verify` looks at on a switch. Nothing changes."""

from __future__ import annotations

from collections.abc import Iterator

from ..core.commands import wait_until
from ..core.plan.switches import Switch
from ..core.run import Run
from ..core.verdicts import STAGED, Row, Verdict, report
from ..core.wording import format_speed
from .cables import Cables
from .converge import POLL_SECONDS
from .state import Change, Driver, Place, State
from .work import planned_ports, work_for

_TRAINING_SECONDS = 20  # a port that was just brought up needs a while for its link


def verify(run: Run, switch: Driver, plan: Switch, absent_hosts: list[str], accept_staged: bool) -> None:
    """A port without a link is only a warning when its host is one of `absent_hosts`."""
    if plan["staged"]:
        report(run, [("switch", plan["name"], *STAGED)], accept_staged)
        return
    awaited = {
        place for place, port in planned_ports(plan).items() if port["needs_link"] and port["host"] not in absent_hosts
    }

    def is_training(state: State) -> bool:
        return any(port.enabled and not port.link_speed for place, port in state.ports.items() if place in awaited)

    state = switch.read()
    if is_training(state):
        wait_until(lambda: not is_training(switch.read()), _TRAINING_SECONDS, POLL_SECONDS)
        state = switch.read()
    report(run, _rows(switch, plan, state, awaited), accept_staged)


def _rows(switch: Driver, plan: Switch, state: State, awaited: set[Place]) -> Iterator[Row]:
    layouts = switch.layouts(state)
    work = work_for(plan, state, layouts)
    for cage, layout in sorted(layouts.items()):
        if cage in work.breakouts:
            yield "cage", str(cage), "fault", f"It is {state.modes.get(cage)}, not {layout.mode}. Run site.yml."
        else:
            yield "cage", str(cage), "ok", layout.mode
    for vlan in work.new_vlans:
        yield "vlan", str(vlan), "fault", "It does not exist. Run site.yml."
    cables, changes = Cables(plan, state, switch.neighbours()), {change.place: change for change in work.changes}
    planned = planned_ports(plan)
    for place in sorted({*planned, *changes}):
        if place[0] in work.breakouts:
            continue
        if place in planned:
            verdict = _port(plan, state, place, changes.get(place), cables, place in awaited)
        else:
            verdict = "warning", f"No host is planned on it. {_drift(changes[place])}"
        yield ("port", f"{state.label(place)} ({state.ports[place].name})", *verdict)
    if plan["roce"] and state.roce is False:
        yield "roce", "mode", "fault", "RoCE is off. Run site.yml."
    for repair in switch.repairs():
        subject = "configuration" if repair.needs_save else "backups"
        yield "repair", subject, "fault" if repair.needs_save else "warning", f"Run site.yml to {repair.change}."
    if not switch.is_saved(state):
        yield "saved", "configuration", "fault", "A reboot would lose changes. Run site.yml."
    else:
        yield "saved", "configuration", "ok", "Mountwright's changes are saved"


def _drift(change: Change) -> str:
    return f"It has {'; '.join(f'{old}, not {new}' for old, new in change.differences())}. Run site.yml."


def _port(plan: Switch, state: State, place: Place, change: Change | None, cables: Cables, awaited: bool) -> Verdict:
    port, planned = state.ports[place], cables.planned[place]
    end = f"{planned['host']} {planned['interface']}"
    if faults := [*cables.misplaced(place), *([_drift(change)] if change else [])]:
        return "fault", " ".join(faults)
    if plan["roce"] and state.roce and not port.lossless:
        return "fault", "It lacks RoCE's DSCP map, PFC or ECN. If it was made after RoCE, reboot the switch."
    if not port.link_speed:
        return "fault" if awaited else "warning", f"No link to {end}. Check the host, the cable and its lanes."
    if port.link_speed != port.speed:
        return "fault", f"It runs at {format_speed(port.link_speed)}, not {format_speed(port.speed)}. Check {end}."
    strangers = cables.systems_on(place)
    if strangers and not cables.confirms(place):
        return "warning", f"LLDP sees {', '.join(strangers)} here, not {planned['host']}. Check the cable."
    words = [format_speed(port.speed), f"MTU {port.mtu}", port.membership(), *(["lossless"] if plan["roce"] else [])]
    return "ok", f"{', '.join(words)}; {end}, {'seen' if strangers else 'not seen'} by LLDP"
