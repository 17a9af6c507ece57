---
model_library_path: ""
model_library_local_caches: false
