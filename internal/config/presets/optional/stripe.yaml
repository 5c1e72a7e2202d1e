title: Stripe
url: https://mcp.stripe.com
