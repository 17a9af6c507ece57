---
kerberos_password: ""
kerberos_staged: false
