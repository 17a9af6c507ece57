---
- name: Start the domain
  hosts: all
  gather_facts: false
  become: true
  tasks:
    - name: The domain controller has a name
      ansible.builtin.lineinfile:
        path: /etc/hosts
        line: 192.0.2.5 dc.ad.test

    - name: Samba runs
      ansible.builtin.script:
        cmd: controller.sh
        executable: /bin/sh
      when: inventory_hostname == 'dc'

    - name: The lab has its CA
      ansible.builtin.fetch:
        src: /root/ca.der
        dest: "{{ inventory_dir }}/../twin/"
        flat: true
      when: inventory_hostname == 'dc'
