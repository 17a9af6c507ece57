---
# Two servers and two desktops, since every virtual machine costs minutes.
all:
  vars:
    lab_networks:
      fast: {subnet: 192.0.2.0/24, mtu: 9000}
    lab_links:
      - {interface: eth1, network: fast}
    lab_lustre:
      packages: "{{ lookup('ansible.builtin.env', 'LUSTRE_PACKAGES') }}"
    lab_people:
      roster: group_vars/all/people.csv
      groups: {vision: 30001}
    lab_shares:
      work: {type: lustre, mount: /shared/work, access: read-write, stripe: {chunk: 1 MiB, targets: 2}}
      team: {type: lustre, mount: /shared/team, access: read-write, group: vision, mode: "2770", quota: 64 MiB}
      models: {type: lustre, mount: /shared/models, writers: [spark-03]}
      people: {type: lustre, mount: /shared/people, per_user: true, user_quota: 64 MiB}

lustre_mgs:
  hosts:
    mds-1:
lustre_mds:
  hosts:
    mds-1:
      lab_links:
        - {interface: eth1, network: fast, address: 192.0.2.2}
      lab_volumes:
        meta: {mount: /srv/meta, device: /dev/disk/by-id/virtio-a, lustre: {role: mdt, index: 0}}
lustre_oss:
  hosts:
    oss-1:
      lab_links:
        - {interface: eth1, network: fast, address: 192.0.2.3}
      lab_volumes:
        a: {mount: /srv/a, raid: 1, disks: [/dev/disk/by-id/virtio-a, /dev/disk/by-id/virtio-b], lustre: {role: ost, index: 0}}
        b: {mount: /srv/b, device: /dev/disk/by-id/virtio-c, lustre: {role: ost, index: 1}}
clients:
  hosts:
    spark-[02:03]:
