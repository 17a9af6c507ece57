---
argument_specs:
  main:
    short_description: Take a host's people from LDAP or Active Directory, through SSSD
    options:
      directory_settings:
        description: The plan's C(directory). Empty takes the host out of it.
        type: dict
        required: true
      directory_host:
        description: The host's C(accounts) in the plan, which says whether it allows logins and where folders are.
        type: dict
        required: true
      directory_people:
        description: Who gets a local home, as C(directory_members) returns them.
        type: list
        elements: dict
        default: []
      directory_groups:
        description: Their numbers, by name.
        type: dict
        default: {}
      directory_password:
        description: Of C(bind_dn).
        type: raw
        no_log: true
        default: ""
      directory_kerberos:
        description: The plan's C(kerberos), with which a login by password gets a ticket.
        type: dict
        default: {}
      directory_staged:
        description: Install and configure without activating.
        type: bool
        default: false
