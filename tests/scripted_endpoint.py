"""An OpenAI-compatible endpoint on loopback, with a script where the model would be."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer


def calling(*calls):
    """An assistant's message that makes the given (tool, arguments) calls."""
    return {
        "content": None,
        "tool_calls": [
            {"id": f"call{index}", "function": {"name": tool, "arguments": json.dumps(arguments)}}
            for index, (tool, arguments) in enumerate(calls)
        ],
    }


def experiment(*answers, depth=1):
    return "run_experiment", {"answers": answers, "depth": depth}


def experiments_used(messages):
    before = int(re.search(r"You have used (\d+)", messages[1]["content"])[1])
    return before + sum('"score"' in each["content"] for each in messages if each["role"] == "tool")


class ScriptedEndpoint(HTTPServer):
    """`script` maps a request to a message, or to the (status, text) of a failure."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = None
        self.requests = []
        self._thread = threading.Thread(target=self.serve_forever, args=(0.01,))

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self._thread.join()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request |= {"path": self.path, "authorization": self.headers["Authorization"]}
        self.server.requests.append(request)
        reply = self.server.script(request)
        if isinstance(reply, dict):
            reply = 200, json.dumps({"choices": [{"message": reply}]})
        status, text = reply
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
