title: Google Sheets
url: https://sheetsmcp.googleapis.com/mcp/v1
app: >-
  an OAuth client of the type Web application in Google Cloud
note: >-
  The project must be in the Workspace Developer Preview, with the product's API and its MCP service enabled.
sign_in:
  parameters: {access_type: offline}
  scopes:
    - https://www.googleapis.com/auth/drive.readonly
    - https://www.googleapis.com/auth/drive.file
    - https://www.googleapis.com/auth/spreadsheets.readonly
    - https://www.googleapis.com/auth/spreadsheets
