# The benchmark's tools on FastMCP. The arguments are their names.
import json
import os
import resource
import sys
import threading
from typing import Annotated, Literal

import uvloop
from fastmcp import FastMCP
from pydantic import BaseModel, Field


class Found(BaseModel):
    query: str
    limit: int


async def search(
    query: Annotated[str, Field(min_length=1, description="What to look for")],
    limit: Annotated[int, Field(ge=1, le=100, description="Rows per page")] = 20,
    status: Annotated[Literal["open", "closed"] | None, "Only this status"] = None,
    tags: Annotated[list[str] | None, "Only with these tags"] = None,
) -> Found:
    """Search the records."""
    return Found(query=query, limit=limit)


def probe():
    """As probe.cjs. Node's IPC channel carries one JSON value per line."""
    channel = int(os.environ["NODE_CHANNEL_FD"])
    os.set_blocking(channel, True)
    for _ in open(channel):
        used = resource.getrusage(resource.RUSAGE_SELF)
        answer = {"userCPUTime": used.ru_utime * 1e6, "systemCPUTime": used.ru_stime * 1e6}
        os.write(channel, (json.dumps(answer) + "\n").encode())
    os._exit(0)


threading.Thread(target=probe, daemon=True).start()
server = FastMCP("bench")
for name in sys.argv[1:]:
    server.tool(search, name=name)
serving = server.run_async(
    "http",
    host="127.0.0.1",
    port=int(os.environ["PORT"]),
    json_response=True,
    log_level="warning",
    show_banner=False,
)
uvloop.run(serving)
