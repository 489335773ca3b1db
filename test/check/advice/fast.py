"""fast.py faulty|mended stdio|PORT: a server on FastMCP, before and after check's advice."""

import sys
import threading
from pathlib import Path
from typing import Any

from fastmcp import FastMCP
from fastmcp.server.auth import RemoteAuthProvider
from fastmcp.server.auth.providers.jwt import StaticTokenVerifier
from fastmcp.tools import ToolResult
from fastmcp.utilities.types import Image
from pydantic import BaseModel

mended = sys.argv[1] == "mended"
port = None if sys.argv[2] == "stdio" else int(sys.argv[2])


class Filter(BaseModel):
    text: str


auth = None
if port:
    origin = f"http://127.0.0.1:{port}"
    auth = StaticTokenVerifier({"eyJ.test": {"client_id": "test", "scopes": []}})
    if mended:
        auth = RemoteAuthProvider(auth, authorization_servers=["https://issuer.invalid"], base_url=origin)
server = FastMCP("notes", auth=auth, dereference_schemas=mended)
image = Image(data=b"png", format="png")

if mended:

    @server.tool(annotations={"readOnlyHint": True})
    def find_notes(where: Filter, value: str | int) -> str:
        """Find notes."""
        return "none"

    @server.tool(annotations={"readOnlyHint": True}, output_schema=None)
    def draw_chart():
        """Draw a chart."""
        return ['{"points": 7}', image]

else:

    @server.tool
    def find_notes(where: Filter, value: Any) -> str:
        """Find notes."""
        return "none"

    @server.tool
    def draw_chart() -> ToolResult:
        """Draw a chart."""
        return ToolResult(content=[image], structured_content={"points": 7})


if port:
    server.run("http", port=port, host_origin_protection=mended, show_banner=False)
else:
    print("Server ready", file=sys.stderr if mended else sys.stdout, flush=True)
    (Path(__file__).parent / "fast.py" if mended else Path("fast.py")).read_text()
    threading.Thread(target=threading.Event().wait, daemon=mended).start()
    server.run(show_banner=False)
