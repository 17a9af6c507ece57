"""Signed requests to a gateway, as the user that owns our buckets. Its key never leaves the cluster's hosts."""

from __future__ import annotations

import json
import re
import time
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import md5
from typing import Any
from urllib.parse import quote, urlencode

from ...core.faults import Fault
from ...core.plan.ceph_s3 import OWNER
from ...core.run import Run
from ...s3.http import Server, signed_headers
from .admin import Admin

MARK = "Made by Mountwright"
"""The display name of every user of ours."""
_SECONDS = 120


@dataclass(frozen=True)
class Api:
    """A gateway logs each URL, so a secret goes only in a body."""

    server: Server
    access_key: str
    secret_key: str = field(repr=False)

    def call(self, method: str, path: str, query: Mapping[str, object], body: str = "", absent_ok: bool = False) -> str:
        """With `absent_ok`, what does not exist is empty."""
        encoded, content = urlencode(sorted(query.items()), quote_via=quote), body.encode()
        target, host = f"{path}?{encoded}".rstrip("?"), f"{self.server.known_as}:{self.server.port}"
        headers = signed_headers(host, target, self.access_key, self.secret_key, time.gmtime(), method, content)
        if content:  # S3 demands it of some calls
            headers["content-md5"] = b64encode(md5(content, usedforsecurity=False).digest()).decode()
        asked = f"The S3 gateway at {self.server.address}, asked to {method} {target},"
        try:
            reply = self.server.request(method, target, headers, content or None, _SECONDS)
        except Fault as fault:
            raise Fault(f"{asked} did not answer: {fault}.") from None
        text = reply.body.decode(errors="replace")
        if reply.status < 300:
            return text
        code = found[1] if (found := re.search(r'Code(?:>|": ?")(\w+)', text)) else ""
        if absent_ok and (reply.status == 404 or code == "InvalidAccessKeyId"):
            return ""
        raise Fault(f"{asked} refused: {reply.status} {code}. See `cephadm logs` for it on that host.")

    def ask(self, resource: str, query: Mapping[str, object]) -> Any:
        """The JSON of the admin API, or None for what does not exist."""
        return json.loads(self.call("GET", f"/admin/{resource}", {**query, "format": "json"}, absent_ok=True) or "null")


def as_owner(run: Run, ceph: Admin, server: Server) -> Api | None:
    """None in check mode, while that user does not exist."""
    program = ("radosgw-admin", "user")
    shown = [ceph.execute(*program, "info", f"--uid={OWNER}", check=False)]
    if shown[-1].code:
        if "no user info saved" not in shown[-1].errors:
            raise Fault(f"`radosgw-admin user info` failed: {shown[-1].complaint}")
        options = [f"--uid={OWNER}", f"--display-name={MARK}", "--max-buckets=0", "--caps=users=*;buckets=*;metadata=*"]
        run.do(f"add the S3 user {OWNER}", lambda: shown.append(ceph.execute(*program, "create", *options)))
        if run.check_mode:
            return None
    user = json.loads(shown[-1].text)
    if user["display_name"] != MARK or not user["keys"]:
        raise Fault(f"The S3 user {OWNER} is not as Mountwright made it, with a key and the display name `{MARK}`.")
    return Api(server, user["keys"][0]["access_key"], user["keys"][0]["secret_key"])
