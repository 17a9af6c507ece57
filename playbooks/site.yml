---
- name: Check and plan
  ansible.builtin.import_playbook: plan.yml
  vars:
    # No link or mount changes between here and "Judge the changes".
    survey_clients: true

- name: Ask the directory
  ansible.builtin.import_playbook: parts/directory_members.yml

# First, so that no fault of a switch, link or mount keeps a leaver's account open.
- name: Leavers
  ansible.builtin.import_playbook: parts/leavers.yml

# These refuse a harmful run before any link, disk or mount changes.
- name: Check volumes and drives
  ansible.builtin.import_playbook: parts/stores.yml

- name: Check MinIO
  ansible.builtin.import_playbook: parts/minio_precheck.yml

- name: Check Ceph
  ansible.builtin.import_playbook: parts/ceph_precheck.yml

- name: End a refused run
  ansible.builtin.import_playbook: parts/refusals.yml

- name: Judge the changes
  ansible.builtin.import_playbook: parts/changes.yml

- name: Switches
  ansible.builtin.import_playbook: parts/switches.yml
  tags: [switches]

- name: Storage links
  ansible.builtin.import_playbook: parts/links.yml
  vars:
    hardening_follows: true

- name: Kerberos and the directory
  ansible.builtin.import_playbook: parts/kerberos.yml

# After the directory, which may hold an `rdma_group`, and before anything is exported or mounted.
- name: NFS hardening
  ansible.builtin.import_playbook: parts/nfs_hardening.yml

- name: Volumes and drives
  ansible.builtin.import_playbook: parts/volumes.yml

- name: NFS servers
  ansible.builtin.import_playbook: parts/nfs_servers.yml

# Before clients mount a new share, and before MinIO starts to post.
- name: Audit
  ansible.builtin.import_playbook: parts/audit.yml

- name: BeeGFS servers
  ansible.builtin.import_playbook: parts/beegfs_servers.yml

- name: Ceph
  ansible.builtin.import_playbook: parts/ceph.yml

- name: CephFS
  ansible.builtin.import_playbook: parts/ceph_shares.yml

- name: Lustre servers
  ansible.builtin.import_playbook: parts/lustre_servers.yml

- name: Clients
  ansible.builtin.import_playbook: parts/clients.yml

- name: Access to Lustre that has ended
  ansible.builtin.import_playbook: parts/lustre_access.yml

- name: MinIO
  ansible.builtin.import_playbook: parts/minio.yml

- name: Ceph's object store
  ansible.builtin.import_playbook: parts/ceph_s3.yml

- name: Archive and labdata
  ansible.builtin.import_playbook: parts/archive.yml

# After MinIO, which may hold it.
- name: Backup
  ansible.builtin.import_playbook: parts/backup.yml

- name: Monitoring
  ansible.builtin.import_playbook: parts/monitoring.yml

- name: Verify
  ansible.builtin.import_playbook: parts/verify_after_apply.yml

- name: Report a directory that failed
  ansible.builtin.import_playbook: parts/directory_report.yml
