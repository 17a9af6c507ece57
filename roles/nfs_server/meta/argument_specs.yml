---
argument_specs:
  main:
    short_description: Export folders over NFS 4.1 and 4.2, on TCP and RDMA
    options:
      nfs_server_exports:
        description: All exports; any other export of ours is withdrawn.
        type: list
        elements: dict
        required: true
        options:
          share:
            description: The share's name.
            type: str
            required: true
          path:
            description: The folder.
            type: str
            required: true
          clients:
            description: Addresses.
            type: list
            required: true
            elements: str
          options:
            description: Export options, C(mountpoint=PATH) among them.
            type: list
            required: true
            elements: str
      nfs_server_volume_mounts:
        description: Mount points that the server waits for at boot.
        type: list
        elements: str
        default: []
      nfs_server_subnets:
        description: Where ufw, if it is active, lets clients in from.
        type: list
        elements: str
        default: []
      nfs_server_rdma:
        description: The addresses that serve RDMA.
        type: list
        elements: dict
        default: []
        options:
          address:
            description: One of the server's addresses.
            type: str
            required: true
          required:
            description: False only warns when RDMA cannot work.
            type: bool
            required: true
      nfs_server_threads:
        description: Zero sizes them to the machine.
        type: int
        default: 0
      nfs_server_keep_old_versions:
        description: Leave NFS 3 and 4.0 as the distribution set them.
        type: bool
        default: false
      nfs_server_staged:
        description: Install and configure without activating, for containers and image builds.
        type: bool
        default: false
