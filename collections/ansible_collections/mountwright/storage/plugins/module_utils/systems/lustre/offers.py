"""What a folder or a repository has of Lustre, and which of it suits a kernel."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...core.faults import Fault
from ...host.kernel_modules import release_in

_FIRST_RELEASES = (((7, 0), "2.17.53"), ((6, 17), "2.17.52"), ((6, 12), "2.17.0"), ((6, 0), "2.16.0"))
"""From each kernel on, the first release that upstream builds for it. From x.y.50 on they are snapshots."""
_BUILD = r"-\d+\.\d+\.\d+-\d+-g[0-9a-f]{7,}"
"""Microsoft has the release in its packages' names."""
CLIENT_TOOLS = f"lustre-client(-utils|{_BUILD})"
SERVER_TOOLS = "lustre-server-utils"
DKMS = f"(amlfs-lustre-client|lustre-client-modules)-dkms({_BUILD})?"


def as_numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))


@dataclass(frozen=True)
class Offer:
    name: str
    version: str
    file: str | None = None
    """Its name in the folder."""

    @property
    def release(self) -> str:
        return release_in(found[0] if (found := re.search(_BUILD, self.name)) else self.version)


def in_files(files: Iterable[str], architecture: str) -> list[Offer]:
    found = (re.fullmatch(rf"([^_]+)_([^_]+)_(?:{architecture}|all)\.deb", file) for file in files)
    return [Offer(each[1], each[2], each[0]) for each in found if each]


def why_unsupported(release: str, kernel: str) -> str | None:
    needed = next((first for since, first in _FIRST_RELEASES if as_numbers(kernel)[:2] >= since), "0")
    if as_numbers(release) >= as_numbers(needed):
        return None
    return f"Lustre {release} does not support Linux {kernel}, which takes {needed} or later."


def refuse_unsupported(release: str, kernel: str) -> None:
    if reason := why_unsupported(release, kernel):
        raise Fault(
            f"{reason} Nothing was installed. Boot an older kernel, or supply a later release. If a vendor has adapted "
            "this one, set `lab_lustre.any_kernel: true`. See Packages in docs/lustre.md."
        )


@dataclass(frozen=True)
class Catalogue:
    origin: str
    offers: Sequence[Offer]
    side: str
    """client or server"""

    def newest(self, pattern: str, release: str | None = None) -> Offer | None:
        found = [each for each in self.offers if re.fullmatch(pattern, each.name) and release in (None, each.release)]
        return max(found, key=lambda each: (as_numbers(each.name), as_numbers(each.version)), default=None)

    def tools(self, release: str | None = None) -> Offer | None:
        return self.newest(SERVER_TOOLS if self.side == "server" else CLIENT_TOOLS, release)

    def ready_built(self, kernel: str, release: str) -> Offer | None:
        return self.newest(f"lustre-{self.side}-modules-{re.escape(kernel)}", release)

    def dkms(self, release: str) -> Offer | None:
        """Upstream has none for servers."""
        return self.newest(DKMS, release) if self.side == "client" else None

    def zfs(self, kernel: str) -> Offer | None:
        return self.newest(f"(openzfs-)?zfs-modules-{re.escape(kernel)}")

    def release_for(self, kernel: str, wanted: str | None) -> str:
        """The newest that has modules for the kernel, or else the newest, of which the caller says what it lacks."""
        whole = {each.release for each in self.offers if each.release and self.tools(each.release)}
        releases = sorted(whole & {wanted} if wanted else whole, key=as_numbers, reverse=True)
        if not releases:
            others = f" It has {', '.join(sorted(whole, key=as_numbers))}." if whole else ""
            raise Fault(
                f"{self.origin} is not there, or has no lustre-{self.side}-utils{f' {wanted}' if wanted else ''} for "
                f"this host's architecture.{others} Check lab_lustre.packages and lab_lustre.version."
            )
        return next((each for each in releases if self.ready_built(kernel, each) or self.dkms(each)), releases[0])

    def lack(self, kernel: str, release: str) -> str:
        prefix = f"lustre-{self.side}-modules-"
        names = (each.name for each in self.offers if each.name.startswith(prefix) and each.release == release)
        kernels = sorted({name.removeprefix(prefix) for name in names if "-dkms" not in name}, key=as_numbers)
        fix = f"Supply {prefix}{kernel}" + (" or lustre-client-modules-dkms" if self.side == "client" else "")
        if kernels:
            fix += f", or boot a kernel that it has modules for: {', '.join(kernels[-4:])}"
        lack = f"{self.origin} has no modules of Lustre {release} for Linux {kernel}. {fix}."
        return f"{reason} {lack}" if (reason := why_unsupported(release, kernel)) else lack
