---
storage_links_staged: false
