# The image's configuration: mount a folder with your own config.yaml over /etc/valet.
#
# As it stands, the bot links to WhatsApp, offers the preset servers, serves only
# the people you invite, and keeps its data in /var/lib/valet.

name: Valet
