title: Supabase
url: https://mcp.supabase.com/mcp
