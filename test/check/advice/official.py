"""official.py faulty|mended stdio|PORT: a server on the official SDK, before and after check's advice."""

import base64
import sys
import threading
from pathlib import Path
from typing import Any

from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings
from mcp.server.mcpserver import Image, MCPServer
from mcp.types import CallToolResult, ImageContent, TextContent, ToolAnnotations
from pydantic import BaseModel

mended = sys.argv[1] == "mended"
port = None if sys.argv[2] == "stdio" else int(sys.argv[2])


class Tokens:
    async def verify_token(self, token):
        return AccessToken(token=token, client_id="test", scopes=[], resource=resource)


class Filter(BaseModel):
    text: str


class Chart(BaseModel):
    points: int


if port:
    origin = f"http://127.0.0.1:{port}"
    resource = f"{origin}/mcp" if mended else f"{origin}/other"
    auth = AuthSettings(issuer_url="https://issuer.invalid", resource_server_url=resource)
    server = MCPServer("notes", token_verifier=Tokens(), auth=auth)
else:
    server = MCPServer("notes")

if mended:
    reads = ToolAnnotations(read_only_hint=True)

    @server.tool(annotations=reads)
    def find_notes(text: str, value: str | int) -> str:
        """Find notes."""
        return "none"

    @server.tool(annotations=reads, structured_output=False)
    def draw_chart():
        """Draw a chart."""
        return ['{"points": 7}', Image(data=b"png", format="png")]

else:

    @server.tool()
    def find_notes(where: Filter, value: Any) -> str:
        """Find notes."""
        return "none"

    @server.tool()
    def draw_chart() -> CallToolResult:
        """Draw a chart."""
        image = ImageContent(type="image", data=base64.b64encode(b"png").decode(), mime_type="image/png")
        return CallToolResult(content=[image], structured_content={"points": 7})


if port and mended:
    server.run("streamable-http", port=port)
elif port:
    from mcp.server.transport_security import TransportSecuritySettings

    unguarded = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    server.run("streamable-http", port=port, transport_security=unguarded)
else:
    print("Server ready", file=sys.stderr if mended else sys.stdout, flush=True)
    (Path(__file__).parent / "official.py" if mended else Path("official.py")).read_text()
    threading.Thread(target=threading.Event().wait, daemon=mended).start()
    server.run()
