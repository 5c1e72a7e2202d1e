title: Cloudflare
url: https://mcp.cloudflare.com/mcp
