---
share_folders_staged: false
share_folders_people: []
