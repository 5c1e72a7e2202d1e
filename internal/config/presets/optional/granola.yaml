title: Granola
url: https://mcp.granola.ai/mcp
