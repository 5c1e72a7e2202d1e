title: Canva
url: https://mcp.canva.com/mcp
note: >-
  Users paste from the address bar, unless the vendor lists your redirect URI and you set `sign_in.route`.
sign_in:
  route: address_bar # It registers any redirect URI, and refuses an unlisted one only in the browser.
