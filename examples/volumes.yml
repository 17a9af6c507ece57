---
# A disk that is not blank is refused, unless the run has -e lab_erase=DISK.
- name: Mirror two disks
  hosts: nfs_servers
  gather_facts: false
  become: true
  vars:
    pool_disks: [/dev/disk/by-id/nvme-A, /dev/disk/by-id/nvme-B]
  roles:
    - role: mountwright.storage.volumes
      vars:
        volumes_by_name:
          pool:
            mount: /srv/pool
            disks: "{{ pool_disks }}"
            raid: 1
            device: null
            existing: false
            chunk_bytes: null
            data_disks: null
            threads: 8
            stripe_cache: 8192
