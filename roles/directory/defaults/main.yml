---
directory_people: []
directory_groups: {}
directory_password: ""
directory_kerberos: {}
directory_staged: false
