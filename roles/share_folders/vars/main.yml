---
__share_folders_packages: [xfsprogs]
__share_folders_unset: {owner: null, group: null, mode: null, quota_bytes: null, per_user: null}
__share_folders_list: "{{ [__share_folders_unset] | product(share_folders_list) | map('combine') }}"
