title: Slack
url: https://mcp.slack.com/mcp
app: >-
  an internal Slack app with Model Context Protocol turned on under Agents & AI Apps, and the scopes as user
  token scopes
sign_in:
  issuer: https://slack.com # Its metadata has named both this and mcp.slack.com.
  scopes:
    - search:read.public
    - search:read.private
    - search:read.mpim
    - search:read.im
    - search:read.files
    - search:read.users
    - channels:history
    - groups:history
    - mpim:history
    - im:history
    - chat:write
    - canvases:read
    - canvases:write
    - users:read
    - users:read.email
