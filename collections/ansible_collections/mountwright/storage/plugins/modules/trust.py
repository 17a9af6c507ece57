DOCUMENTATION = """
module: trust
short_description: Internal. Settle the host key of a reinstalled desktop
description: >-
  An action on the controller. An unknown or changed key needs its fingerprint or a yes.
options:
  address:
    description: A temporary address.
    type: str
  host_key:
    description: The fingerprint that the host must show.
    type: str
  admin_key:
    description: The public key to install.
    type: path
  only_look:
    description: Ask nothing and store nothing, and return a key that is not trusted as C(untrusted).
    type: bool
  keys:
    description: Keys that are already trusted, to be filed instead of those that are there.
    type: list
    elements: str
"""
