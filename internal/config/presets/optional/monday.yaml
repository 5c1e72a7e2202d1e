title: monday.com
url: https://mcp.monday.com/mcp
