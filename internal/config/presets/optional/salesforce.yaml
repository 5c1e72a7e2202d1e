title: Salesforce
url: https://api.salesforce.com/platform/mcp/v1/platform/sobject-all
app: >-
  an External Client App that issues JWT-based access tokens
note: >-
  Activate `sobject-all` under MCP Servers in Setup.
sign_in:
  scopes: [mcp_api, refresh_token]
