---
argument_specs:
  main:
    short_description: Give a host its keytab, and make it ready for NFS with Kerberos
    options:
      kerberos_host:
        description: The host's C(kerberos) in the plan. Empty removes its settings and its keys.
        type: dict
        required: true
      kerberos_password:
        description: Of C(admin). It is sent only to the C(issuer), and only when a keytab is needed.
        type: raw
        no_log: true
        default: ""
      kerberos_staged:
        description: Install and configure, with no keytab.
        type: bool
        default: false
