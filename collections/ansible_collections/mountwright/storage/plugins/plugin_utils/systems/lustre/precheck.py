"""Whether the plan keeps every target of Lustre where it is. Nothing here touches a host."""

from collections.abc import Iterator, Mapping

from ....module_utils.core.plan.lab import Plan
from ....module_utils.core.plan.lustre import LustreFileSystem
from ....module_utils.systems.lustre.holdings import LOST_MANAGER, Holdings, replaces_a_lost_one
from ....module_utils.systems.lustre.pools import CHANGING_ADDRESS
from ...core.problems import some
from .planning import file_system_of

Surveys = Mapping[str, Holdings]
"""Of the hosts in this run that serve Lustre, or are to."""


def objections(plan: Plan, surveys: Surveys) -> list[str]:
    if not (system := file_system_of(plan)):
        return [
            f"{host} runs {some(each['name'] for each in held['served'])}, and the inventory has no Lustre servers. "
            f"Put them back. To give Lustre up, run `mountwright uninstall {host}` first, which keeps its pools."
            for host, held in surveys.items()
        ]
    registered = next((held["registered"] for held in surveys.values() if held["registered"] is not None), None)
    # Each of these explains those after it.
    return (
        list(_moved(system, surveys))
        or list(_departed(system, surveys, registered))
        or [f"{host}: {held['refusal']}" for host, held in surveys.items() if held["refusal"]]
        or list(_new(system, surveys, registered))
    )


def _moved(system: LustreFileSystem, surveys: Surveys) -> Iterator[str]:
    planned = {target["name"]: target for target in system["targets"]}
    for host, held in surveys.items():
        for old in held["served"]:
            if old["file_system"] != system["name"]:
                yield f"The filesystem on {host} is named {old['file_system']}, for life. Put lab_lustre.name back."
                return
            if (new := planned.get(old["name"])) and (old["nid"], old["mgs_nid"]) != (new["nid"], new["mgs_nid"]):
                what, was, wanted = "served at", old["nid"], new["nid"]
                if was == wanted:
                    what, was, wanted = "managed from", old["mgs_nid"], new["mgs_nid"]
                yield (
                    f"{old['name']} on {host} is {what} {was}, and the inventory says {wanted}. Lustre has recorded "
                    f"that address, and clients would wait there for ever. {CHANGING_ADDRESS}"
                )


def _departed(system: LustreFileSystem, surveys: Surveys, registered: list[str] | None) -> Iterator[str]:
    served = {each["name"] for held in surveys.values() for each in held["served"]}
    known = served if registered is None else set(registered)
    for name in sorted(known - {target["name"] for target in system["targets"]}):
        role, index = name[-7:-4].lower(), int(name[-4:], 16)
        removal = (
            'To remove it, follow "Removing a target" in docs/lustre.md, and include the management host in the run.'
            if role == "ost"
            else "It holds the names of files, and is not removed."
        )
        yield (
            f"Lustre would lose the files of {name}, which the inventory no longer has. Keep its host, and its volume "
            f"with `lustre: {{role: {role}, index: {index}}}`. {removal}"
        )


def _new(system: LustreFileSystem, surveys: Surveys, registered: list[str] | None) -> Iterator[str]:
    new = [name for held in surveys.values() for name in held["new"]]
    if "MGS" not in new:
        yield from (replaces_a_lost_one(name) for name in new if name in (registered or ()))
    elif any(held["kept"] or held["served"] for held in surveys.values()):
        yield LOST_MANAGER
    elif absent := [host for host in system["servers"] if host not in surveys]:
        yield (
            f"Lustre is begun only when every target is seen to be blank, and this run lacks {some(absent)}. Run it "
            "without --limit, when every Lustre server is up."
        )
