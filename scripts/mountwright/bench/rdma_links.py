"""What the links' rates over RDMA say. Unlike iperf3, perftest fills a healthy link of any speed."""

from ansible_collections.mountwright.storage.plugins.plugin_utils.core.spellings import format_rate
from mountwright.bench.results import Link

_GIGABIT = 10**9 / 8
_STUCK = 10 * _GIGABIT, 20 * _GIGABIT  # around the 13 that a ConnectX-7 carries after a bad start
_OF_LINE_RATE, _OF_OTHERS = 0.5, 0.7


def _worse_way(link: Link) -> float | None:
    if link.rdma_to_client is None or link.rdma_to_server is None:
        return None
    return min(link.rdma_to_client, link.rdma_to_server)


def _is_stuck(link: Link) -> bool:
    """A far end that is planned to be that slow explains it too."""
    could_carry = min(link.shown_rate or 0, link.line_rate or float("inf"))
    return link.is_connectx_7 and could_carry >= 100 * _GIGABIT and _STUCK[0] <= (_worse_way(link) or 0) <= _STUCK[1]


def _is_slow(link: Link, links: list[Link]) -> bool:
    if (rate := _worse_way(link)) is None:
        return False
    alike = [other for other in links if (other.line_rate, other.shown_rate) == (link.line_rate, link.shown_rate)]
    best = max(_worse_way(other) or 0 for other in alike)
    return _is_stuck(link) or rate < _OF_OTHERS * best or rate < _OF_LINE_RATE * (link.line_rate or 0)


def slow(links: list[Link]) -> list[Link]:
    return [link for link in links if _is_slow(link, links)]


def finding(link: Link, links: list[Link]) -> str | None:
    """The rest of a sentence about the link."""
    if link.rdma_error:
        return f"was not measured over RDMA: {link.rdma_error}"
    rate = _worse_way(link) or 0
    if _is_stuck(link):
        return (
            f"carries {rate / _GIGABIT:.0f} Gb/s over RDMA, though the ConnectX-7 of {link.client} shows "
            f"{(link.shown_rate or 0) / _GIGABIT:.0f}G. That NIC is known to start so, above all when it is cabled "
            f"while running. Leave the cable in, shut {link.client} down, and unplug its power for a minute."
        )
    if _is_slow(link, links):
        return f"carries {format_rate(rate)} over RDMA, which is too little. Check its cable, port and RoCE."
    return None
