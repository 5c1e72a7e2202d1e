# Valet's configuration. Every key is optional, and docs/configuration.md lists them all.
# Copy this file to ~/.config/valet/config.yaml, or pass it with --config.
#
# Any value may hold ${NAME}, which is read from the environment.
# A line that starts with "#" and no space is a setting that is switched off.

# The bot's name, in chat and on servers' consent pages.
name: Valet

# Holds the SQLite file and the key that seals it. A relative path starts from this file's folder.
#data_dir: /var/lib/valet
#key_file: /etc/valet/key

# PostgreSQL takes SQLite's place, and lets several daemons share the work.
#database: postgres://valet:${DATABASE_PASSWORD}@db.internal/valet

# Who is served, besides those you invite with `bot users invite`. Everyone else gets silence.
access:
  allow:
    #- +1 555 010 0001
    #- telegram:12345

# A role lets its members in, and limits what they may do.
#roles:
#  intern:
#    members: [+1 555 010 0003]
#    servers: [ray]
#    read_only: true

# The MCP servers that people may connect to. `bot servers add` lists the presets.
servers:
  ray: {preset: ray}
  clueso: {preset: clueso}

  # A server that registers clients by itself needs only its address.
  #wiki: https://wiki.example.com/mcp

  #tickets:
  #  title: Help desk
  #  url: https://tickets.example.com/mcp
  #  sign_in:
  #    client_id: valet
  #    client_secret: ${TICKETS_CLIENT_SECRET}
  #    scopes: [tickets.read, tickets.write]
  #  tools:
  #    read_only: [get_*, list_*]     # These run without asking.
  #    exclude: [delete_*]
  #    allow_always: [add_comment]    # A user may choose not to be asked again.

# Commands of your own: this one makes /open.
#shortcuts:
#  open: /call tickets list_tickets state=open

# The sweep that renews tokens before they expire, as a cron expression.
refresh:
  schedule: "@every 15s"

# WhatsApp, as a linked device. Give the bot a number of its own.
whatsapp:
  enabled: true
  self_chat: true    # Also answer in that account's "message yourself" chat.
  #phone: +1 555 010 0000    # Pair by a code instead of a QR.

#telegram:
#  token: ${TELEGRAM_TOKEN}

# The WhatsApp Business Cloud API. Its webhook is served on `listen`.
#cloudapi:
#  phone_number_id: 100000000000001
#  access_token: ${CLOUDAPI_ACCESS_TOKEN}
#  app_secret: ${CLOUDAPI_APP_SECRET}
#  verify_token: ${CLOUDAPI_VERIFY_TOKEN}

# With a model people can write in plain language. Commands work without one.
#model:
#  base_url: https://models.example.com/v1
#  name: model-name
#  api_key: ${MODEL_API_KEY}

# A copy button at the end of every sign-in: host what `bot return-page` prints.
#return_page: https://example.com/valet/return.html

# With a public address, a sign-in ends with a button instead of a paste.
# Have your reverse proxy pass that address on to `listen`.
#public_url: https://valet.example.com
#listen: 127.0.0.1:8480

#dashboard:
#  listen: 127.0.0.1:8481
#  token: ${DASHBOARD_TOKEN}    # At least 16 characters.

# /healthz, /readyz and /metrics.
#monitoring:
#  listen: 127.0.0.1:8482

# Gets a POST when the bot needs you, as when WhatsApp logs it out.
#alert_url: https://alerts.example.com/hooks/${ALERT_HOOK}

log:
  level: info
  format: text

limits:
  messages_per_minute: 60
  queued_messages: 20
  sign_ins_per_hour: 10
  calls_in_flight: 256

retention:
  message_ids: 14d
  attempts: 1d
  audit: 90d
  history: 7d
