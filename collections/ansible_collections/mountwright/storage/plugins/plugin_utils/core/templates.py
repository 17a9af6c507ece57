"""Ansible's lookup `template`, at a cost that does not grow with the lab."""

from collections.abc import Mapping

from ansible.plugins.loader import lookup_loader
from ansible.plugins.lookup import LookupBase


class _Shared(dict[str, object]):
    """The lookup copies the variables only to add some of its own."""

    def __deepcopy__(self, _: object) -> dict[str, object]:
        return dict(self)


def render(
    caller: LookupBase, templates: list[str], variables: Mapping[str, object], more: Mapping[str, object]
) -> list[str]:
    lookup = lookup_loader.get("ansible.builtin.template", loader=caller._loader, templar=caller._templar)
    return list(lookup.run(templates, _Shared(variables), template_vars=more))
