"""A dashboard client that uses Streamlit's WebSocket protocol, because 20 browsers would take the server's CPU time."""

import http.client
import time
from contextlib import closing
from urllib.parse import urlencode, urlsplit

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

TIMEOUT_SECONDS = 120


def fetch_session_cookie(url):
    parts = urlsplit(url)
    with closing(http.client.HTTPConnection(parts.netloc, timeout=TIMEOUT_SECONDS)) as connection:
        connection.request("GET", f"{parts.path}?{parts.query}")
        return connection.getresponse().headers["set-cookie"].split(";")[0]


def open_websocket(address, cookie):
    return connect(
        f"{address.replace('http', 'ws')}/_stcore/stream",
        additional_headers={"Cookie": cookie},
        subprotocols=["streamlit"],
        proxy=None,
        max_size=None,
        open_timeout=TIMEOUT_SECONDS,
        ping_interval=None,
    )


def request_page(socket, page, parameters):
    """Request `page`, read the complete response, and return the elapsed seconds. Raise RuntimeError if the page
    shows an error.
    """
    start, html = time.perf_counter(), ""
    state = ClientState(page_name=page, query_string=urlencode(parameters, doseq=True))
    socket.send(BackMsg(rerun_script=state).SerializeToString())
    while True:
        message = ForwardMsg.FromString(socket.recv(TIMEOUT_SECONDS))
        element = message.delta.new_element
        html += element.html.body
        if element.HasField("exception") or message.HasField("page_not_found"):
            raise RuntimeError(f"/{page} {parameters}: {element.exception.message or 'no such page'}")
        if message.HasField("script_finished") and message.script_finished != message.FINISHED_EARLY_FOR_RERUN:
            break
    if 'class="box problem"' in html or 'id="page-facts"' not in html:
        error_detail = html.partition('class="box problem"')[2][:200] or "it did not finish"
        raise RuntimeError(f"/{page} {parameters}: {error_detail}")
    return time.perf_counter() - start
