"""A stand-in for cephadm and its S3 gateways, with the answers that Ceph 18 gave, kept in memory."""

import errno
import json
import ssl
from contextlib import nullcontext
from urllib.parse import parse_qsl, urlsplit

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.s3.http import Reply, Server
from ansible_collections.mountwright.storage.plugins.module_utils.systems.ceph import admin, gateways, notes, pools


class FakeGateways:
    def __init__(self, monkeypatch, s3):
        self.s3, self.spec, self.stored, self.pools = s3, None, {}, {}
        self.users, self.buckets, self.served, self.offline = {}, {}, {}, set()
        self.busy, self.busy_later = set(), set()
        """Offline only until cephadm is asked to look again."""
        self.said = []
        """Every command's words and every URL, all of which get logged."""
        self.refuses_specs = self.guards_restarts = False
        monkeypatch.setattr(admin, "can_connect", lambda: True)
        monkeypatch.setattr(admin, "connect", lambda: nullcontext(admin.Admin(self)))
        monkeypatch.setattr(notes, "require", lambda _: None)
        monkeypatch.setattr(pools, "keep", lambda _r, _c, _p, name, _a, holds: self.pools.update({name: holds}))
        monkeypatch.setattr(gateways, "wait_until", lambda condition, *_, **__: condition() or condition())
        monkeypatch.setattr(Server, "request", lambda server, *request: self._request(server, *request[:4]))
        monkeypatch.setattr(Server, "certificate", lambda server: ssl.PEM_cert_to_DER_cert(self._leaf(server)))

    def add_user(self, name, display_name, keys=()):
        keys = [{"user": name, "access_key": each, "secret_key": "theirs"} for each in keys]
        user = {"user_id": name, "display_name": display_name, "suspended": 0, "max_buckets": -1, "keys": keys}
        self.users[name] = user

    def add_bucket(self, name, owner):
        self.buckets[name] = {"owner": owner, "bucket_quota": {"enabled": False, "max_size": -1}}

    def statements(self, bucket):
        return {each["Sid"]: each for each in json.loads(self.buckets[bucket]["policy"])["Statement"]}

    def ask(self, question, *_):
        words, stdin = json.loads(question)
        self.said.append(" ".join(words))
        answer = self._command(words[1:], stdin)
        if isinstance(answer, tuple):
            return json.dumps([answer[0], "", answer[1]])
        return json.dumps([0, answer if isinstance(answer, str) else json.dumps(answer), ""])

    def _command(self, words, stdin):
        match words:
            case ["config-key", "get", key]:
                return self.stored.get(key, (errno.ENOENT, "no such key"))
            case ["config-key", "set", key]:
                self.stored[key] = stdin
            case ["config-key", "rm", key]:
                del self.stored[key]
            case ["user", "info", _]:
                return self.users.get("mountwright", (errno.EINVAL, "could not fetch user info: no user info saved"))
            case ["user", "create", _, display_name, *_]:
                self.add_user("mountwright", display_name.partition("=")[2], ["OWNER"])
                return self.users["mountwright"]
            case ["cephadm", "check-host", name]:
                self.busy.discard(name)
                return (errno.EINVAL, "check-host failed") if name in self.offline else ""
            case ["orch", *rest]:
                return self._orchestrate(rest, stdin)
        return ""

    def _orchestrate(self, words, stdin):
        hosts = self.s3["gateways"]
        match words:
            case ["ls", "--export"]:
                return [self.spec] if self.spec else "No services reported"
            case ["host", "ls"]:
                status = dict.fromkeys(self.offline | self.busy, "Offline")
                return [{"hostname": name, "addr": at, "status": status.get(name, "")} for name, at in hosts.items()]
            case ["ps", _, "--refresh"]:
                self._deploy()
            case ["ps", _]:
                return [{"hostname": name, "daemon_id": f"lab.{name}.abcdef"} for name in hosts]
            case ["apply"] if self.refuses_specs:
                return errno.EINVAL, f"Invalid spec: {stdin}"
            case ["apply"]:
                self.spec = {**json.loads(stdin), "service_name": "rgw.lab"}
                self._deploy()
            case ["daemon", "restart", _] if self.guards_restarts:
                return errno.EINVAL, "Unable to restart daemon. Note: Warnings can be bypassed with the --force flag"
            case ["daemon", "restart", daemon, *_]:
                self.served[hosts[daemon.split(".")[2]]] = self.stored["rgw/cert/rgw.lab"]
            case ["rm", _]:
                self.spec, self.served = None, {}
        return ""

    def _deploy(self):
        left_out = self.offline | self.busy | self.busy_later
        reached = [at for name, at in self.s3["gateways"].items() if self.spec and name not in left_out]
        self.served = dict.fromkeys(reached, self.stored.get("rgw/cert/rgw.lab")) | self.served

    def _leaf(self, server):
        if server.address not in self.served:
            raise Fault("Connection refused")
        return "".join(self.served[server.address].partition("-----END CERTIFICATE-----")[:2])

    def _request(self, server, method, target, _headers, body):
        self._leaf(server)
        self.said.append(target)
        self.busy, self.busy_later = self.busy | self.busy_later, set()
        url, text = urlsplit(target), (body or b"").decode()
        query = dict(parse_qsl(url.query, keep_blank_values=True))
        try:
            if url.path.startswith("/admin/"):
                answer = json.dumps(self._administer(method, url.path.removeprefix("/admin/"), query, text))
            else:
                answer = self._bucket(method, url.path[1:], query, text) if url.path != "/" else ""
        except KeyError:
            return Reply(404, b"<Error><Code>NoSuchKey</Code></Error>", 0)
        return Reply(200, answer.encode(), 0)

    def _administer(self, method, resource, query, body):
        match method, resource:
            case "GET", "metadata/user":
                return {"data": self.users[query["key"]]} if "key" in query else list(self.users)
            case "PUT", "metadata/user":
                self.users[query["key"]] = json.loads(body)["data"]
            case "GET", "user":
                return self.users[query["uid"]]
            case "PUT", "user":
                self.add_user(query["uid"], query["display-name"])
            case "POST", "user":
                self.users[query["uid"]] |= {"suspended": 0, "max_buckets": int(query["max-buckets"])}
            case "DELETE", "user":
                del self.users[query["uid"]]
            case "GET", "bucket" if "bucket" in query:
                return self.buckets[query["bucket"]]
            case "GET", "bucket":
                return [name for name, each in self.buckets.items() if query.get("uid") in (None, each["owner"])]
            case "PUT", "bucket":
                quota = {"enabled": query["enabled"] == "true", "max_size": int(query["max-size"])}
                self.buckets[query["bucket"]]["bucket_quota"] = quota
        return None

    def _bucket(self, method, name, query, body):
        part = next((key for key, value in query.items() if not value), None)
        if method == "GET":
            return self.buckets[name][part]
        if method == "DELETE":
            del self.buckets[name][part]
        elif part:
            self.buckets[name][part] = body
        else:
            self.add_bucket(name, "mountwright")
        return ""
