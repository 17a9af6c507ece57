---
# Only for switches with Dell Enterprise SONiC. The package's `dell` extra brings the same from PyPI.
collections:
  - name: dellemc.enterprise_sonic
    version: ">=3.1.0"
