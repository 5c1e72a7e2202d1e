data_dir: data
log: {level: debug}
access: {allow: ["console:*", "+15550100001"]}
whatsapp: {phone: "+15550100000"}
model: {base_url: "http://127.0.0.1:18642/v1", name: scripted, api_key: unused}
servers:
  ray: {preset: ray, url: "http://127.0.0.1:18642/mcp/", tools: {allow_always: [add_note]}}
