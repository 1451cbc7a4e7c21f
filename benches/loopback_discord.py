"""A Discord on loopback: enough of its gateway and its REST API for one direct chat."""

import base64
import hashlib
import json
import socketserver
import struct
import threading
import time
from datetime import datetime, timezone
from typing import Any

from loopback import OWNER, Json, Platform, serve

BOT, CHAT = {"id": "9001", "username": "bench", "bot": True}, "9100"
DISCORD_EPOCH_MS = 1_420_070_400_000
WEBSOCKET_SALT = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"


class Discord(Platform):
    def __init__(self) -> None:
        super().__init__()
        self.count = 0
        self.ready = threading.Event()
        discord = self

        class Link(socketserver.StreamRequestHandler):
            disable_nagle_algorithm = True

            def handle(self) -> None:
                discord.link = self
                discord.converse()

        gateway = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Link)
        gateway.daemon_threads = True
        threading.Thread(target=gateway.serve_forever, daemon=True).start()
        self.gateway, self.url = f"ws://127.0.0.1:{gateway.server_address[1]}/", serve(self.answer)

    def converse(self) -> None:
        read, lines = self.link.rfile.read, iter(self.link.rfile.readline, b"\r\n")
        key = [line.split()[1].decode() for line in lines if line.lower().startswith(b"sec-websocket-key")][0]
        accept = base64.b64encode(hashlib.sha1((key + WEBSOCKET_SALT).encode()).digest()).decode()
        self.link.wfile.write(f"HTTP/1.1 101 \r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: {accept}\r\n\r\n".encode())
        self.send({"op": 10, "d": {"heartbeat_interval": 41_250}})
        while (head := read(2))[:1] == b"\x81":
            length = int.from_bytes(read(2), "big") if head[1] & 127 == 126 else head[1] & 127
            mask = read(4)
            if json.loads(bytes(byte ^ mask[at % 4] for at, byte in enumerate(read(length))))["op"] == 1:
                self.send({"op": 11})
                continue
            session = {"session_id": "bench", "resume_gateway_url": self.gateway, "application": {"id": "9002", "flags": 0}}
            self.dispatch("READY", {"v": 10, "user": BOT, "guilds": [], **session})
            self.ready.set()

    def send(self, payload: Json) -> None:
        text = json.dumps(payload).encode()
        self.link.wfile.write((struct.pack(">BB", 0x81, len(text)) if len(text) < 126 else struct.pack(">BBH", 0x81, 126, len(text))) + text)

    def dispatch(self, kind: str, data: Json) -> None:
        self.count += 1
        self.send({"op": 0, "t": kind, "s": self.count, "d": data})

    def message(self, author: Json, text: str) -> Json:
        self.count += 1
        number = (int(time.time() * 1000) - DISCORD_EPOCH_MS) << 22 | self.count
        empty: Json = dict.fromkeys(("mentions", "mention_roles", "attachments", "embeds"), []) | dict.fromkeys(("tts", "mention_everyone", "pinned"), False)
        sent = datetime.now(timezone.utc).isoformat()
        return {"id": str(number), "channel_id": CHAT, "author": author, "content": text, "timestamp": sent, "type": 0, **empty}

    def post(self, **fields: Any) -> float:
        assert self.ready.wait(30)
        message, began = self.message({"id": str(OWNER), "username": "owner"}, fields["text"]), time.perf_counter()
        self.dispatch("MESSAGE_CREATE", message)
        return began

    def answer(self, path: str, body: bytes) -> tuple[str, bytes]:
        result: Any = []
        if "/gateway" in path:
            limit = {"total": 1000, "remaining": 1000, "reset_after": 0, "max_concurrency": 1}
            result = {"url": self.gateway, "shards": 1, "session_start_limit": limit}
        elif path.endswith("/applications/@me"):
            result = {"id": "9002", "name": "Bench"}
        elif path.endswith("/@me/channels"):
            result = {"id": CHAT}
        elif "/messages" in path and body:
            # A preview is sent silently.
            request = json.loads(body) if body.startswith(b"{") else {"content": "(a file)"}
            if not request.get("flags", 0) & 1 << 12:
                self.sent.put((time.perf_counter(), request.get("content", "")))
            result = self.message(BOT, request.get("content", ""))
        return "application/json", json.dumps(result).encode()
