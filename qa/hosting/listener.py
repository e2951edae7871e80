"""The web server's socket, which is opened before anything else is started."""

import errno
import socket

from scoring.errors import InputError


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use, perhaps by another callqa. "
                "Stop that program, or choose another port with --port."
            ) from error
        raise InputError(
            f"Cannot listen on {host}:{port} ({error}). Check --host and --port."
        ) from error


def browser_address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
