title: HubSpot
url: https://mcp.hubspot.com
app: >-
  an app under Development > MCP Auth Apps in HubSpot
