---
__directory_extras: [libnss-sss, libpam-sss, sssd-krb5, sssd-ldap]
