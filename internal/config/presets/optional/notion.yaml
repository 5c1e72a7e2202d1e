title: Notion
url: https://mcp.notion.com/mcp
