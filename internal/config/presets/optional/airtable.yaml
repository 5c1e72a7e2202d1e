title: Airtable
url: https://mcp.airtable.com/mcp
