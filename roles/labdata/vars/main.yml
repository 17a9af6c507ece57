---
__labdata_extras: [python3-tqdm, rclone]
