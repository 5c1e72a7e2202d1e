title: Google Calendar
url: https://calendarmcp.googleapis.com/mcp/v1
app: >-
  an OAuth client of the type Web application in Google Cloud
note: >-
  The project must be in the Workspace Developer Preview, with the product's API and its MCP service enabled.
sign_in:
  parameters: {access_type: offline}
  scopes:
    - https://www.googleapis.com/auth/calendar.calendarlist.readonly
    - https://www.googleapis.com/auth/calendar.events.freebusy
    - https://www.googleapis.com/auth/calendar.events.readonly
