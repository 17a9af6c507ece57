---
__directory_extras: [ca-certificates, libnss-sss, libpam-sss, sssd-krb5, sssd-ldap]
__directory_files:
  config: "{{ lookup('ansible.builtin.template', 'sssd.conf.j2') }}"
  authority: "{{ directory_settings.ca_file | mountwright.storage.directory_authority }}"
