---
archive_write_key: ""
archive_uid: 801
archive_staged: false
