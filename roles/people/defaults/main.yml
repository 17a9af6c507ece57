---
people_groups: {}
people_password_hashes: {}
people_staged: false
people_part: all
