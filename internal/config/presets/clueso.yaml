title: Clueso
url: https://connect.clueso.io/mcp
sign_in:
  issuer_metadata: /.well-known/oauth-authorization-server
  scopes: [openid, email, profile]
consent:
  check: workspace
  revoke_at: workspace
context:
  call: find type=workspaces
  account: [workspaces, results, items]
  switch: switch_workspace
tools:
  read_only: [find, get_article, get_capabilities, get_design_guide, get_element_schema, check_uploads]
verify:
  create_project: find type=projects
  duplicate_project: find type=projects
  update_project: find type=projects
