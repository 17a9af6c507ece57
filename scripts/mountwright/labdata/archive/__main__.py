"""On an archive server: `serve` or `look`, then the files of its settings and its keys."""

import json
import sys
from pathlib import Path

from ..failures import Failure, explain
from .self_test import look
from .service import serve

try:
    # The first line of the settings says who wrote them.
    settings = json.loads(Path(sys.argv[2]).read_text().partition("\n")[2])
    {"serve": serve, "look": look}[sys.argv[1]](settings, json.loads(Path(sys.argv[3]).read_text()))
except (Failure, OSError) as error:
    sys.exit(explain(error))
