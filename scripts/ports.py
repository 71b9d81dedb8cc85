"""Ports on 127.0.0.1 for servers that start later, or stop and start again."""

import socket
import sys

_HELD: list[socket.socket] = []


def reserved_port() -> int:
    """Until the script ends, Linux gives it to no connection and to no other search for a free port.

    A server can still listen on it, if it sets SO_REUSEADDR, as those here do.
    """
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    port = int(holder.getsockname()[1])
    if sys.platform == "linux":
        _HELD.append(holder)
    else:
        holder.close()
    return port
