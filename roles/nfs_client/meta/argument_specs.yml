---
argument_specs:
  main:
    short_description: Automount NFS shares, and prove that the live mounts match
    options:
      nfs_client_mounts:
        description: All mounts; any other mount of ours is withdrawn.
        type: list
        elements: dict
        required: true
        options:
          type:
            description: As in the plan, where mounts of other types stand beside these.
            type: str
            choices: [nfs]
          share:
            description: The share's name.
            type: str
            required: true
          path:
            description: The mount point.
            type: str
            required: true
          source:
            description: The server's address, a colon and the path.
            type: str
            required: true
          options:
            description: Mount options, C(vers) and C(proto) among them.
            type: list
            required: true
            elements: str
          fallback_options:
            description: Used when RDMA cannot work; null fails instead.
            type: list
            elements: str
          trunk:
            description: >-
              Several links to spread the server's connections over, from that of C(source) on. With fewer connections
              than links, C(options) needs C(max_connect).
            type: list
            elements: dict
            options:
              server:
                description: The server's address on this link.
                type: str
                required: true
              client:
                description: This host's address on it, which the server must export to.
                type: str
                required: true
              device:
                description: What holds that address.
                type: str
                required: true
              mtu:
                description: The link is used while pings of this size pass.
                type: int
                required: true
          read_ahead_kib:
            description: A multiple of 4.
            type: int
            required: true
          quota_bytes:
            description: For reports only.
            type: int
          access:
            description: The share's own, whatever this host may do; for verification only.
            type: str
          per_user:
            description: Whether it holds people's folders; for verification only.
            type: bool
      nfs_client_inodes:
        description: By source, the inode of its folder on the server. An idle mount that holds another is remounted.
        type: dict
        default: {}
      nfs_client_staged:
        description: Install and configure without activating, for containers and image builds.
        type: bool
        default: false
