---
__people_has_snaps: >-
  {{ not people_staged and (preflight_machine.has_snap_homes or (preflight_machine.has_snapd and people_host.home is truthy)) }}
