title: PayPal
url: https://mcp.paypal.com/mcp
