"""Run `mtassay` or another module with DNS lookups of, and connections to, remote hosts blocked. Each attempt is
logged to the file at $OUTBOUND.
"""

import os
import runpy
import sys
from pathlib import Path

LOCAL_HOSTS = (None, "localhost", "127.0.0.1", "::1", "0.0.0.0")


def block_remote_hosts(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = arguments[0]
    elif event == "http.client.connect":  # always blocked, since the host may be a local proxy
        host = f"{arguments[1]}:{arguments[2]}"
    else:
        return
    if host not in LOCAL_HOSTS:
        with Path(os.environ["OUTBOUND"]).open("a") as log:
            print(event, host, file=log)
        raise OSError(f"connection to remote host {host} is blocked")


if __name__ == "__main__":
    sys.addaudithook(block_remote_hosts)
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
