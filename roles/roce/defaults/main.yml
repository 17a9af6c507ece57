---
roce_staged: false
