"""Asks the warm process at the first argument to run a script, and ends as that job does."""

import json
import os
import socket
import sys

if __name__ == "__main__":
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(sys.argv[1])
        request = json.dumps([os.getcwd(), *sys.argv[2:]])  # noqa: PTH109
        socket.send_fds(server, [request.encode()], [1, 2])
        sys.exit(server.recv(1) != bytes([False]))
