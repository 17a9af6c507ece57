DOCUMENTATION = """
name: with_files
short_description: Internal. Render templates for each item of a list
description: Lets one module run write the files of any number of items. Returns each item with C(files) added.
options:
  _terms:
    description: The list.
    required: true
  name:
    description: What the templates call the item.
    required: true
  templates:
    description: The template for each key of C(files).
    required: true
"""

from collections.abc import Mapping

from ansible.plugins.lookup import LookupBase

from ..plugin_utils.core.templates import render

Item = Mapping[str, object]


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[list[Item]], variables: Item, name: str, templates: dict[str, str]) -> list[Item]:
        def files(item: Item) -> dict[str, str]:
            texts = render(self, list(templates.values()), variables, {name: item})
            return dict(zip(templates, texts, strict=True))

        return [{**item, "files": files(item)} for item in terms[0]]
