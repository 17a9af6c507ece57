---
volumes_staged: false
