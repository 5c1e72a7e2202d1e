title: Microsoft 365
url: https://workiq.svc.cloud.microsoft/mcp
app: >-
  a multi-tenant app registration in Entra, with an admin's consent to its Work IQ permission
note: >-
  Work IQ must be enabled for the tenant, and Microsoft bills its calls.
sign_in:
  issuer: https://login.microsoftonline.com/{tenantid}/v2.0
  assume_pkce: true
  omit_resource: true
  parameters: {prompt: ""} # Many tenants let only an admin answer prompt=consent.
  scopes:
    - api://workiq.svc.cloud.microsoft/WorkIQAgent.Ask
    - offline_access
