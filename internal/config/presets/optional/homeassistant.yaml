title: Home Assistant
note: >-
  Its address is your own, and ends in `/api/mcp`. By default only its administrators may use it.
sign_in:
  # It has no registration, and takes any URL on the redirect URI's origin as a client id.
  route: address_bar
  client_id: http://localhost:47615/
