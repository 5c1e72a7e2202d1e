title: Todoist
url: https://ai.todoist.net/mcp
