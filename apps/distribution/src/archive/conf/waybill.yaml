# yaml-language-server: $schema=waybill.schema.json
# A starting point; docs/reference/configuration.md has every key. Check a change with: waybill config check waybill.yaml

name: broker1

# Only this machine can connect. Add users before you change an address to 0.0.0.0.
listeners: ["tcp://127.0.0.1:61616", "stomp://127.0.0.1:61613"]
http: 127.0.0.1:8161

# The history behind 'waybill where'.
trace: {max-age: 7d, max-size: 10gb}

# Keep each message group in order through failures, and hold it for an operator after the third.
#destinations:
#  - queue: orders.>
#    ordering: strict
#    retry: {attempts: 3, delay: 1s, multiplier: 2, then: park}

# 'waybill password' prints a hash.
#security:
#  users:
#    - {name: admin, password-hash: {file: admin.hash}, groups: [admins]}
#  rights:
#    - {queue: ">", read: admins, write: admins, admin: admins}
#    - {topic: ">", read: admins, write: admins, admin: admins}
