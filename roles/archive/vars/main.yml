---
__archive_extras: [nginx, python3-tqdm]
__archive_files:
  settings: "{{ lookup('ansible.builtin.template', 'settings.json.j2') }}"
  writer: "{{ lookup('ansible.builtin.file', 'writer.service', rstrip=false) }}"
  nginx: "{{ lookup('ansible.builtin.template', 'nginx.conf.j2') }}"
  web: "{{ lookup('ansible.builtin.file', 'web.service', rstrip=false) }}"
