title: Sentry
url: https://mcp.sentry.dev/mcp
