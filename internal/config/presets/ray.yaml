title: Ray
url: https://letsrays.com/mcp/
sign_in:
  return_page: /agents/callback/
  retry_invalid_grant: true
  idle_limit: 24h
  total_limit: 720h
consent:
  login: Keycloak
  button: Copy sign-in response
  check: team
context:
  call: get_fundraising_context
  person: [person, user, me, member, actor]
  account: [company, team, organization, organisation]
  watch:
    permissions: [permissions, role, access]
    capture rules: [effective_capture_rules, capture_rules, capture_policy, capture, policy]
status:
  field: [status]
  proposal: [proposal, proposed, pending_review, pending_approval, needs_review]
  needs_resolution: [needs_resolution]
  no_write: [no_write]
  excluded: [excluded]
  unchanged: [unchanged]
tools:
  read_only: [get_fundraising_context, get_feedback]
feedback:
  submit: submit_feedback
  get: get_feedback
skill: rays://skills/rays-operating/SKILL.md
