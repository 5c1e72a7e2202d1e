title: ClickUp
url: https://mcp.clickup.com/mcp
note: >-
  The vendor accepts only redirect URIs that it has approved. If it refuses localhost too, ask it to list yours.
