---
__kerberos_extras: [krb5-user]
__kerberos_server_extras: [gssproxy]
__kerberos_joining_extras: [adcli, libsasl2-modules-gssapi-mit]
__kerberos_time_packages: [systemd-timesyncd]
