---
# Keep the key in a vault file.
- name: Serve one mounted disk as an archive
  hosts: archive_servers
  gather_facts: false
  become: true
  roles:
    - role: mountwright.storage.archive
      vars:
        archive_server:
          url: http://192.0.2.11:9400
          subnet: 192.0.2.0/24
          drives: {"1": /srv/drives/1}
          servers: {store-1: "http://192.0.2.11:9400"}
          has_catalogue: true
        archive_write_key: "{{ lab_archive_write_key }}"
