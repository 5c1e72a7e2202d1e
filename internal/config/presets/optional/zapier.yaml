title: Zapier
url: https://mcp.zapier.com/api/v1/connect
