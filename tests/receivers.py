"""A mail server and a webhook that write down what arrives. As a program: receivers.py FILE SMTP_PORT HTTP_PORT"""

import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, ThreadingTCPServer


class MailServer(StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                self.server.received(b"".join(iter(self.rfile.readline, b".\r\n")).decode())
            if line.startswith(b"QUIT"):
                self.wfile.write(b"221 bye\r\n")
            else:
                self.wfile.write(b"550 no such user\r\n" if b"<nobody@" in line else b"250 ok\r\n")


class Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        is_refused = self.path.startswith("/revoked")
        if not is_refused:
            self.server.received(body)
        self.send_response(403 if is_refused else 200)
        self.end_headers()
        self.wfile.write(b"ok")

    def log_message(self, *_):
        pass


def serve(received, mail_port=0, web_port=0):
    servers = (
        ThreadingTCPServer(("127.0.0.1", mail_port), MailServer),
        ThreadingHTTPServer(("127.0.0.1", web_port), Webhook),
    )
    for server in servers:
        server.received, server.daemon_threads = received, True
        threading.Thread(target=server.serve_forever, daemon=True).start()
    return servers


if __name__ == "__main__":
    with open(sys.argv[1], "a") as file:
        serve(lambda text: print(text, file=file, flush=True), int(sys.argv[2]), int(sys.argv[3]))
        threading.Event().wait(3600)
