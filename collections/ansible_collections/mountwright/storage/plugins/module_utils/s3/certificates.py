"""When a store's certificate is renewed, and when `verify` warns of it."""

from __future__ import annotations

from ..core.verdicts import Verdict

RENEWAL_DAYS = 180
_WARNING_DAYS = 30


def how_to_renew(is_given: bool) -> str:
    return "Renew it, and run site.yml." if is_given else "Run site.yml, which renews it."


def judge_days(days: int, is_given: bool) -> Verdict:
    if days > _WARNING_DAYS:
        return "ok", f"{days} days left"
    return "warning", f"{days} days left. {how_to_renew(is_given)}"
