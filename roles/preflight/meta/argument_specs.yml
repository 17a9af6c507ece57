---
argument_specs:
  main:
    short_description: Refuse an unsupported host before any change
    options:
      preflight_staged:
        description: Accept a host on which systemd is not running.
        type: bool
        default: false
