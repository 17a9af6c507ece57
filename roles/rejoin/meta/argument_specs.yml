---
argument_specs:
  main:
    short_description: Trust, log in to and name a freshly installed desktop
    description: The fingerprint of a new host key is read from the extra var C(lab_host_key) alone, or asked for.
    options:
      rejoin_others:
        description: The lab's members, each with its addresses. The desktop itself may be among them.
        type: dict
        required: true
      rejoin_address:
        description: A temporary address, used for the rest of the run.
        type: str
        default: ""
      rejoin_first_user:
        description: Who can log in by password and use sudo, while the administrator's key does not work yet.
        type: str
        default: ""
      rejoin_admin_key:
        description: The public key to install. By default that of the first identity that ssh would offer.
        type: str
        default: ""
      rejoin_new_identity:
        description: Make new SSH host keys and a new machine ID, once for each install.
        type: bool
        default: false
