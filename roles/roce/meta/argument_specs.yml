---
argument_specs:
  main:
    short_description: Make a host's NICs lossless for RoCE, with the values of the switch
    options:
      roce_nics:
        description: The NICs. Those that were listed before and are not now become lossy again.
        type: list
        elements: dict
        required: true
        options:
          interface:
            description: The NIC.
            type: str
            required: true
          rdma:
            description: Whether to wait at boot for its RDMA device.
            type: bool
            required: true
          dscp:
            description: Of data.
            type: int
            required: true
          priority:
            description: Of data; the only one with PFC.
            type: int
            required: true
          notice_dscp:
            description: Of congestion notices.
            type: int
            required: true
          notice_priority:
            description: Of congestion notices.
            type: int
            required: true
          tos:
            description: The type of service of new RDMA connections, with its ECN bits.
            type: int
            required: true
      roce_staged:
        description: Install and configure without activating, for containers and image builds.
        type: bool
        default: false
