title: GitHub
url: https://api.githubcopilot.com/mcp/
app: >-
  an OAuth app or a GitHub App, with a client secret
sign_in:
  # Its own default set, without delete_repo, workflow and codespace.
  scopes:
    - repo
    - read:org
    - read:user
    - user:email
    - read:packages
    - write:packages
    - read:project
    - project
    - gist
    - notifications
context:
  call: get_me
  person: [login]
  optional: true
