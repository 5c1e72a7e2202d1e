title: Atlassian
url: https://mcp.atlassian.com/v2/mcp?tools=all # Or one tool runs all the others, reads and writes alike.
note: >-
  Users paste from the address bar, unless your Atlassian admin lists your domain and you set `sign_in.route`.
sign_in:
  route: address_bar
  issuer: https://auth.atlassian.com # Its metadata has left out the issuer's path.
