"""A Telegram and a model on loopback that answer at once, so that what is timed is the assistant."""

import contextlib
import json
import queue
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Callable
from urllib.parse import parse_qsl

Json = dict[str, Any]
OWNER = 7001
TOKEN = "123456:bench"


def serve(answer: Callable[[str, bytes], tuple[str, bytes]]) -> str:
    """Starts a server whose `answer` maps a path and a body to a content type and a body."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True
        wbufsize = -1

        def do_POST(self) -> None:
            kind, body = answer(self.path, self.rfile.read(int(self.headers.get("Content-Length", 0))))
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_PUT = do_PATCH = do_DELETE = do_POST

        def log_message(self, *_: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        def handle_error(self, *_: object) -> None:
            """The assistant hangs up whenever it is stopped."""

    server = Server(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


class Platform:
    url: str

    def __init__(self) -> None:
        self.sent: queue.Queue[tuple[float, str]] = queue.Queue()

    def post(self, **fields: Any) -> float:
        """Sends the owner's message, and says when."""
        raise NotImplementedError

    def reply(self, holding: str = "") -> float:
        """When the next reply with these words was sent."""
        while True:
            at, text = self.sent.get(timeout=120)
            if holding in text:
                return at

    def drain(self) -> None:
        """Waits until the assistant has gone quiet."""
        with contextlib.suppress(queue.Empty):
            while True:
                self.sent.get(timeout=0.03)


class Telegram(Platform):
    def __init__(self) -> None:
        super().__init__()
        self.for_next_poll: Json | None = None
        self.updates: list[Json] = []
        self.arrived = threading.Condition()
        self.file = b""
        self.last_button: Json = {}
        self.count = 0
        self.url = serve(self.answer)

    def message(self, **fields: Any) -> Json:
        self.count += 1
        person = {"id": OWNER, "is_bot": False, "first_name": "Owner"}
        return {"message_id": self.count, "date": int(time.time()), "chat": {"id": OWNER, "type": "private"}, "from": person, **fields}

    def post(self, **fields: Any) -> float:
        with self.arrived:
            message = self.message(**fields)
            if message.get("text", "").startswith("/"):
                message["entities"] = [{"type": "bot_command", "offset": 0, "length": len(message["text"].split()[0])}]
            self.updates.append({"update_id": message["message_id"], "message": message})
            self.arrived.notify_all()
        return time.perf_counter()

    def press(self) -> float:
        """The first button of the last message that had any."""
        with self.arrived:
            press = {"id": str(self.count), "from": self.message()["from"], "chat_instance": "bench", **self.last_button}
            self.updates.append({"update_id": self.count, "callback_query": press})
            self.arrived.notify_all()
        return time.perf_counter()

    def post_when_polled(self, **fields: Any) -> float:
        """For an assistant that is about to start, and may then throw its backlog away."""
        self.for_next_poll = fields
        return time.perf_counter()

    def answer(self, path: str, body: bytes) -> tuple[str, bytes]:
        if path.startswith("/file/"):
            return "application/octet-stream", self.file
        method = path.rsplit("/", 1)[-1].lower()
        request: Json = json.loads(body) if body.startswith(b"{") else dict(parse_qsl(body.decode(errors="replace")))
        result: Any = True
        if method == "getupdates":
            with self.arrived:
                if self.for_next_poll:
                    self.post(**self.for_next_poll)
                    self.for_next_poll = None
                self.updates = [update for update in self.updates if update["update_id"] >= int(request.get("offset") or 0)]
                self.arrived.wait_for(lambda: self.updates, timeout=float(request.get("timeout") or 0))
                result = list(self.updates)
        elif method == "getme":
            flags = ("can_join_groups", "can_read_all_group_messages", "supports_inline_queries", "has_main_web_app")
            result = {"id": 123456, "is_bot": True, "first_name": "Bench", "username": "bench_bot", **dict.fromkeys(flags, False)}
        elif method == "getwebhookinfo":
            result = {"url": "", "has_custom_certificate": False, "pending_update_count": 0}
        elif method == "getfile":
            result = {"file_id": "note", "file_unique_id": "note", "file_size": len(self.file), "file_path": "note.oga"}
        elif method.startswith(("send", "edit")) and method not in ("sendchataction", "sendmessagedraft"):
            self.sent.put((time.perf_counter(), request.get("text", "")))
            result = self.message(text=request.get("text", ""))
            markup = request.get("reply_markup")
            if isinstance(markup, dict) and markup.get("inline_keyboard"):
                self.last_button = {"message": result, "data": markup["inline_keyboard"][0][0]["callback_data"]}
        return "application/json", json.dumps({"ok": True, "result": result}).encode()


class Model:
    """Says "Understood." at once, unless the request holds SLOW."""

    SLOW = "take your time"

    def __init__(self) -> None:
        self.sizes: list[int] = []
        self.url = serve(self.answer)

    def complete(self, body: bytes) -> tuple[str, bytes]:
        """The same in OpenAI's form."""
        self.sizes.append(len(body))
        said, streams = {"role": "assistant", "content": "Understood."}, json.loads(body).get("stream")
        choice = {"index": 0, "delta" if streams else "message": said, "finish_reason": "stop"}
        usage = {"prompt_tokens": 1000, "completion_tokens": 3, "total_tokens": 1003}
        whole = json.dumps({"id": "bench", "model": "bench", "created": 0, "choices": [choice], "usage": usage})
        return ("text/event-stream", f"data: {whole}\n\ndata: [DONE]\n\n".encode()) if streams else ("application/json", whole.encode())

    def answer(self, path: str, body: bytes) -> tuple[str, bytes]:
        if path.endswith("/chat/completions"):
            return self.complete(body)
        if "/messages" not in path or "count_tokens" in path:
            return "application/json", b'{"input_tokens": 1}'
        self.sizes.append(len(body))
        if self.SLOW.encode() in body:
            time.sleep(120)
        usage = {"input_tokens": 1000, "output_tokens": 1}
        message = {"id": f"msg_{len(self.sizes)}", "type": "message", "role": "assistant", "model": json.loads(body)["model"], "content": [], "usage": usage}
        events: list[Json] = [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
            {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "Understood."}},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 3}},
            {"type": "message_stop"},
        ]
        return "text/event-stream", "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events).encode()
