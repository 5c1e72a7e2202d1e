title: Todoist
url: https://ai.todoist.net/mcp
context:
  call: user-info
  person: [email]
  optional: true
