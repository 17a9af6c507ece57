---
# Every switch has two networks, the server in cage 2, and two desktops in cage 1.
all:
  vars:
    lab_networks:
      dell-new-a: {vlan: 101, subnet: 10.1.1.0/24, mtu: 9000}
      dell-new-b: {vlan: 102, subnet: 10.1.2.0/24, mtu: 9000}
      dell-used-a: {vlan: 111, subnet: 10.2.1.0/24, mtu: 9000}
      dell-used-b: {vlan: 112, subnet: 10.2.2.0/24, mtu: 9000}
      open-new-a: {vlan: 121, subnet: 10.3.1.0/24, mtu: 9000}
      open-new-b: {vlan: 122, subnet: 10.3.2.0/24, mtu: 9000}
      open-used-a: {vlan: 131, subnet: 10.4.1.0/24, mtu: 9000}
      open-used-b: {vlan: 132, subnet: 10.4.2.0/24, mtu: 9000}
    lab_shares: {}
  children:
    switches:
      hosts:
        dell-new:
          lab_switch: {os: enterprise, model: Z9864F-ON, breakouts: {1: 8x100G, 2: 2x400G}}
        dell-used:
          lab_switch: {os: enterprise, model: Z9864F-ON, breakouts: {1: 8x100G, 2: 2x400G}, mtu: 9216}
        open-new:
          lab_switch: {os: community, model: Z9864F-ON, breakouts: {1: 8x100G, 2: 2x400G}}
        open-used:
          lab_switch: {os: community, model: Z9332F-ON, breakouts: {1: 4x50G, 2: 2x200G}, mtu: 9216}
    clients:
      hosts:
        store-9:
          lab_links:
            - {interface: eth1, network: dell-new-a, port: "dell-new:2/1"}
            - {interface: eth1, network: dell-new-b, port: "dell-new:2/1", tagged: true}
            - {interface: eth2, network: dell-used-a, port: "dell-used:2/1"}
            - {interface: eth2, network: dell-used-b, port: "dell-used:2/1", tagged: true}
            - {interface: eth3, network: open-new-a, port: "open-new:2/1"}
            - {interface: eth3, network: open-new-b, port: "open-new:2/1", tagged: true}
            - {interface: eth4, network: open-used-a, port: "open-used:2/1"}
            - {interface: eth4, network: open-used-b, port: "open-used:2/1", tagged: true}
        spark-01:
          lab_links:
            - {interface: eth1, network: dell-new-a, port: "dell-new:1/1"}
            - {interface: eth2, network: dell-used-a, port: "dell-used:1/1"}
            - {interface: eth3, network: open-new-a, port: "open-new:1/1"}
            - {interface: eth4, network: open-used-a, port: "open-used:1/1"}
        spark-02:
          lab_links:
            - {interface: eth1, network: dell-new-b, port: "dell-new:1/2", tagged: true}
            - {interface: eth2, network: dell-used-b, port: "dell-used:1/2", tagged: true}
            - {interface: eth3, network: open-new-b, port: "open-new:1/2", tagged: true}
            - {interface: eth4, network: open-used-b, port: "open-used:1/2", tagged: true}
