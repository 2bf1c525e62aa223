"""A real model server: llama-server with a model too small to fix code. It is slow, so cap the reply's length."""

import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

from .cache import installed, output_of
from .python import environment

LLAMA = "llama.cpp=9222=cpu*"
CONVERTER = Path(__file__).with_name("tiny_model.py")
START_SECONDS = 120


@dataclass(frozen=True)
class ModelServer:
    """`{origin}/api` and `{origin}/api/v1` both answer. `/api/v1/v1` is 404, and a wrong key is 401."""

    port: int
    key: str = "sk-live-test-0123456789"
    model: str = "smol"

    @property
    def origin(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def base_url(self) -> str:
        return f"{self.origin}/api/v1"


def llama_server() -> Path:
    def install(folder: Path) -> None:
        output_of("micromamba", "create", "--yes", "--quiet", "-p", folder / "env", "-c", "conda-forge", LLAMA)

    return installed("llama", [LLAMA], install) / "env/bin/llama-server"


def tiny_model() -> Path:
    def install(folder: Path) -> None:
        output_of(environment("gguf", "huggingface_hub", "numpy").python, CONVERTER, folder / "smol.gguf")

    return installed("model", ["SmolLM2-135M-Instruct"], install) / "smol.gguf"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def is_ready(port: int) -> bool:
    connection = HTTPConnection("127.0.0.1", port, timeout=5)
    try:
        connection.request("GET", "/api/health", headers={"Authorization": f"Bearer {ModelServer.key}"})
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


@contextmanager
def model_server(max_tokens: int = 64) -> Iterator[ModelServer]:
    server = ModelServer(free_port())
    command = [str(llama_server()), "-m", str(tiny_model()), "--host", "127.0.0.1", "--port", str(server.port)]
    command += ["--api-key", server.key, "--alias", server.model, "--api-prefix", "/api"]
    command += ["--n-predict", str(max_tokens), "--threads", "1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + START_SECONDS
            while not is_ready(server.port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"llama-server did not start; run it to see why: {' '.join(command)}")
                time.sleep(0.2)
            yield server
        finally:
            process.kill()
