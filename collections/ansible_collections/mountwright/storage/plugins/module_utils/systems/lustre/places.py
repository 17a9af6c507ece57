"""Where Lustre's things are on a host."""

from __future__ import annotations

from pathlib import Path

ROOT = "/mnt/mountwright/lustre"
"""The whole filesystem, on the management host alone. Its parent is closed to all but root."""
MANAGEMENT_TARGET = "/mnt/mountwright/lustre-mgt"
"""Where the management target is mounted, unless it has a volume of its own."""
POOLS = Path("/etc/mountwright/lustre/pools")
"""What a server's units compare each target with before they start it."""
ROLE = "lustre_server"
