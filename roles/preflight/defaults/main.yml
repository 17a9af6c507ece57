---
preflight_staged: false
