from hypothesis import settings

import mountwright.inventory  # noqa: F401 - sets up Ansible's importer before any test imports from the collection

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
