---
argument_specs:
  main:
    short_description: Let Hugging Face libraries load from a shared library, and keep all else private
    options:
      model_library_path:
        description: Where the library is mounted. Empty for none.
        type: str
        default: ""
      model_library_local_caches:
        description: Keep compile caches on this disk, because homes are on a share.
        type: bool
        default: false
