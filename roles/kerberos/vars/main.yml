---
__kerberos_extras: [krb5-user]
__kerberos_server_extras: [gssproxy]
__kerberos_joining_extras: [adcli, libsasl2-modules-gssapi-mit]
__kerberos_time_packages: [systemd-timesyncd]
__kerberos_nfs_packages: [kmod, nfs-common]
__kerberos_names: >-
  {{ __kerberos_extras
     + (__kerberos_nfs_packages if kerberos_host.serves or kerberos_host.mounts else [])
     + (__kerberos_server_extras if kerberos_host.serves else [])
     + (__kerberos_joining_extras if kerberos_host.type == 'ad' and kerberos_host.issuer == inventory_hostname else []) }}
__kerberos_files:
  realm: "{{ lookup('ansible.builtin.template', 'krb5.conf.j2') }}"
  idmap: "{{ lookup('ansible.builtin.template', 'idmapd.conf.j2') }}"
  proxy: "{{ lookup('ansible.builtin.file', 'gssproxy.conf', rstrip=false) }}"
