"""Bring a LUKS header's ways in to the plan. Each new one is proven before an old one goes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ..core.faults import Fault
from ..core.run import Run
from ..disks import luks
from . import bindings
from .bindings import Binding, Pin


@dataclass
class Keys:
    run: Run
    volume: str
    device: str
    why_silent: Callable[[str], str | None]
    """Asks a Tang server, once for all volumes."""

    def keep_passphrase(self, passphrases: list[str]) -> None:
        """Slots that none of them opens, such as one that an administrator added, stay."""
        present, *former = passphrases
        if (known := luks.first_that_opens(self.volume, self.device, passphrases)) != present:
            self.run.do(f"add the new recovery passphrase to volume {self.volume}", partial(self._add, known, present))
        for each in former:
            if each != present and luks.opens(self.device, each):
                action = partial(luks.remove_passphrase, self.device, each)
                self.run.do(f"remove a former recovery passphrase from volume {self.volume}", action)

    def _add(self, known: str, new: str) -> None:
        luks.add_passphrase(self.device, known, new)
        if not luks.opens(self.device, new):
            raise Fault(f"The new passphrase does not open volume {self.volume}, so the former one stays.")

    def keep_bindings(self, pins: list[Pin], passphrase: str) -> list[str]:
        """Returns what must fail the run. `passphrase` is known to open the volume."""
        found, failures = bindings.on(self.device), []
        spared: list[Binding] = []
        absent: list[str] = []
        is_proven = False
        for pin in pins:
            own = [each for each in found if each.is_to(pin)]
            silence = self._silence(pin)
            if silence and pin.is_in_run and self.run.check_mode:  # a real run would have made it answer
                working, silence = next(iter(own), None), None
            else:
                working = next((each for each in own if not silence and not each.flaw(self.device)), None)
            if working:
                spared.append(working)
                is_proven = True
            elif obstacle := silence or _unknown_key(pin):
                spared += own
                absent.append(
                    f"Volume {self.volume} {'cannot unlock through' if own else 'is not bound to'} {pin}: {obstacle}"
                )
            elif failure := self._bind(pin, passphrase):
                spared += own
                failures.append(failure)
            else:
                is_proven = True
        for each in found:
            if is_proven and each not in spared:
                action = partial(bindings.unbind, self.device, each)
                self.run.do(f"remove a former binding of volume {self.volume} to {each.pin}", action)
        # An outage of Tang must not keep a run from serving a volume that is bound as planned.
        if not is_proven and not spared:
            return failures + absent
        self.run.warnings += absent
        return failures

    def _silence(self, pin: Pin) -> str | None:
        if pin.kind != "tang" or not (reason := self.why_silent(pin.url)):
            return None
        return f"it does not answer ({reason}). Start it, and run again."

    def _bind(self, pin: Pin, passphrase: str) -> str | None:
        try:
            self.run.do(binding_change(self.volume, pin), partial(bindings.bind, self.device, passphrase, pin))
        except Fault as fault:
            fix = "Compare its thumbprint with `tang-show-keys`." if pin.kind == "tang" else "It needs /dev/tpmrm0."
            return f"Volume {self.volume} could not be bound to {pin}: {fault} {fix}"
        return None


def binding_change(volume: str, pin: Pin) -> str:
    return f"bind volume {volume} to {pin}"


def _unknown_key(pin: Pin) -> str | None:
    if pin.kind == "tang" and not pin.thumbprint:
        return "its thumbprint must be read from the Tang host, which is not in this run. Run again with that host."
    return None
