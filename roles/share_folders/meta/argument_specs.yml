---
argument_specs:
  main:
    short_description: Keep the folders and quotas behind shares
    options:
      share_folders_list:
        description: The server's folders. An owner, group or mode that is left out stays as it is.
        type: list
        elements: dict
        required: true
        options:
          share:
            description: The share's name.
            type: str
            required: true
          path:
            description: The folder.
            type: str
            required: true
          volume:
            description: The mount point of its filesystem.
            type: str
            required: true
          default_mode:
            description: The mode of a new folder, in octal.
            type: str
            required: true
          owner:
            description: A name or number.
            type: str
          group:
            description: A name or number.
            type: str
          mode:
            description: In octal.
            type: str
          is_write_group:
            description: Let C(group) write, and everyone read, what the folder already holds, except what is private.
            type: bool
          administrator:
            description: The UID that gets a folder which has its default mode and belongs to root. Zero if not known.
            type: int
          publishers:
            description: As in the plan, the hosts whose login is the C(administrator). This role does not use it.
            type: list
            elements: str
          quota_bytes:
            description: The hard limit. Leaving it out lifts one that this role set.
            type: int
          per_user:
            description: For a folder of people's folders, C(user_quota_bytes), C(total_bytes) and C(home).
            type: dict
      share_folders_people:
        description: The roster, as in the plan.
        type: list
        elements: dict
        default: []
      share_folders_volumes:
        description: The mount points of volumes that are to get a record of their shares, by which site.yml judges changes.
        type: list
        elements: str
        default: []
      share_folders_staged:
        description: Install the tools, and create no folder.
        type: bool
        default: false
