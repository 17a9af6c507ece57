"""The users' secret keys, as they come from the vault. No message here shows one."""

from collections.abc import Callable, Iterable, Mapping

from ...module_utils.core.faults import Fault, raise_all
from ..secrets.vaulted import secret_text


def secret_key(value: object, variable: str) -> str:
    return secret_text(value, variable, 8)


def keys_of(
    users: Iterable[str], given: object, variable: str, check: Callable[[object, str], str] = secret_key
) -> dict[str, str]:
    if not isinstance(given, Mapping):
        raise Fault(f"{variable} must be a mapping. Write it as `user: secret` lines.")
    by_name, keys, wrong = {str(user): key for user, key in given.items()}, {}, []
    for user in users:
        try:
            keys[user] = check(by_name.get(user), f"{variable}.{user}")
        except Fault as fault:
            wrong.append(str(fault))
    raise_all(wrong)
    return keys
