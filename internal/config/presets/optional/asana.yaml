title: Asana
url: https://mcp.asana.com/v2/mcp
app: >-
  an app of the type MCP app in Asana's developer console, distributed to your workspaces
