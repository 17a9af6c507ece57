---
lab_links:
  - {interface: ens1f0np0, network: lake}
