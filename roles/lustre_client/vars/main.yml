---
__lustre_client_network:
  unit: "{{ lookup('ansible.builtin.template', 'lnet.service.j2') }}"
  options: "{{ lookup('ansible.builtin.template', 'lnet.conf.j2') }}"
