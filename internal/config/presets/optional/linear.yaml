title: Linear
url: https://mcp.linear.app/mcp
