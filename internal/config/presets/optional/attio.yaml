title: Attio
url: https://mcp.attio.com/mcp
