"""A share's `write_group`, as the settings that it stands for."""

from ...module_utils.shares.write_group import MODE
from ..core.model import Share
from ..core.problems import Problems


def _implied(share: Share) -> dict[str, str | None]:
    return {"group": share.write_group, "mode": f"{MODE:o}"} | ({} if share.writers else {"access": "read-write"})


def spelt_out(share: Share) -> Share:
    if not share.write_group or share.per_user or share.source:
        return share
    given = share.model_dump(exclude_unset=True, exclude_none=True)
    return share.model_copy(update={key: value for key, value in _implied(share).items() if key not in given})


def check(name: str, share: Share, problems: Problems) -> None:
    if not share.write_group:
        return
    if share.per_user or share.source:
        reason = "it cannot be used with `per_user`, whose folders are private, or with `source`, which others manage"
        problems.error(f"lab_shares.{name}.write_group", reason, "Remove it.", found=share.write_group)
        return
    for key, value in _implied(share).items():
        if (found := getattr(share, key)) != value:
            problems.error(f"lab_shares.{name}.{key}", f"`write_group` makes it {value}", "Remove one.", found=found)
