"""What `mountwright verify` asks of a server: everything through nginx, as a client would."""

import json
import time
from typing import Any

from . import protocol


def look(settings: dict[str, Any], keys: dict[str, str]) -> None:
    url, now = settings["url"], int(time.time())

    def ask(verb: str) -> list[protocol.Record]:
        return list(protocol.stream(url, keys["read"], "GET", verb, {}, seconds=45))

    def status(secret: str, expires: int) -> int:
        with protocol.exchange("GET", protocol.link(url, "1000", "absent", secret, expires), {}, seconds=10) as answer:
            return answer.status

    links = {
        "good": status(keys["link"], now + 60),
        "old": status(keys["link"], now - 60),
        "forged": status("", now + 60),
    }
    health = ask("health")[0] if settings["catalogue"] else None
    print(json.dumps({"drives": ask("drives"), "links": links, "catalogue": health}))
