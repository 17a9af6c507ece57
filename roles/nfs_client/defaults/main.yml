---
nfs_client_staged: false
