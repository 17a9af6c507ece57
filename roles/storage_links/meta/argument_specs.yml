---
argument_specs:
  main:
    short_description: Give storage links their address, MTU and VLAN
    options:
      storage_links_list:
        description: The host's links.
        type: list
        elements: dict
        required: true
        options:
          interface:
            description: The NIC.
            type: str
            required: true
          device:
            description: What holds the address; for a tagged link, the VLAN device.
            type: str
            required: true
          address:
            description: With its prefix.
            type: str
            required: true
          mtu:
            description: In bytes.
            type: int
            required: true
          tagged:
            description: Whether frames carry a VLAN tag.
            type: bool
            required: true
          managed:
            description: False leaves the link alone.
            type: bool
            required: true
          vlan:
            description: Needed when tagged.
            type: int
          network:
            description: The network's name.
            type: str
          port:
            description: The switch port.
            type: str
      storage_links_staged:
        description: Install and configure without activating, for containers and image builds.
        type: bool
        default: false
