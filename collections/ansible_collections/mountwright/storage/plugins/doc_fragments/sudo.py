"""The options of the installed Ansible's sudo, so that every setting for it holds for ours."""

import json

import yaml
from ansible.plugins.become import sudo

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class ModuleDocFragment:
    DOCUMENTATION = json.dumps({"options": yaml.load(sudo.DOCUMENTATION, _LOADER)["options"]})
