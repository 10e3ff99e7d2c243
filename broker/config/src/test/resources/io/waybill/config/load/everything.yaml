# With alternatives.yaml, every key that there is. SchemaTest fails if one is missing.
name: depot
data: store
persistent: true
listeners: ["tcp://127.0.0.1:7001?maximumConnections=50", "stomp://127.0.0.1:7002"]
http: 7003
limits: {memory: 20mb, disk: 3gb}
create: [orders, topic://prices]
scheduler: false
advisories: false
delivery-mode: persistent
virtual-demand: queues
time-stamping: {ttl-ceiling: 1d, default-ttl: 1h, future-only: true}
trace:
  enabled: true
  max-age: 1d
  max-size: 1gb
  search: [orderId]
  log: events.jsonl
  otlp: {url: "http://127.0.0.1:4318", headers: {api-key: open}, sample: 10}

destinations:
  - queue: orders.>
    ordering: strict
    rebalance: false
    prioritized: true
    retry: {attempts: 5, delay: 1s, multiplier: 1.5, max-delay: 5m, then: park}
    dead-letter: {prefix: DLQ., suffix: .x, expired: false, non-persistent: true, expires-after: 7d}
    ack-timeout: 5m
    ack-timeout-for: any-message
    prefetch: 1
    exclusive: true
    dispatch-after: {consumers: 2, delay: 5s}
    stall-after: 1m
    delivery: at-least-once
    remove-idle-after: 1h
    keep: {age: 24h, size: 10gb}
    home: inland
    replay: 5s
  - topic: prices.>
    memory-limit: 1mb
    disk-limit: 1gb
    overflow: drop
    overflow-timeout: 5s
    pending-limit: 100
    durable-prefetch: 10
    remove-offline-after: 720h
    retain: {count: 10, age: 1h, bytes: 1mb, last: false}
    dead-letter: {queue: unread, discard: false}
  - {queue: inbox, mediation: scrub, forward: [audit, archive]}

flows: [., {path: ., user: ada, callers: [partners], http: 8162, optional: true}]
placeholders: {erp.url: 'http://127.0.0.1:9'}
virtual-topics:
  - {topic: Events.>, prefix: Team.*., postfix: .in, selector-aware: true, remember-selectors: true}
mirrors: [{queue: orders.>, prefix: Seen., postfix: .copy}]
composites:
  - {queue: intake, forward-only: false, to: [orders, {queue: premium, selector: price > 100}]}
  - {topic: news, keep-unmatched: true, target-rights: false, to: [{topic: archive}]}

network:
  - name: inland
    uri: static:(tcp://127.0.0.1:7616)
    user: bridge
    password: open
    duplex: true
    network-ttl: 3
    message-ttl: unlimited
    consumer-ttl: 2
    conduit-subscriptions: false
    dynamic-only: true
    decrease-network-consumer-priority: true
    prefetch: 10
    temporary-destinations: false
    static-only: false
    virtual-demand: true
    include: [orders.>]
    include-statically: topic://prices
    exclude: [orders.test]

security:
  users:
    - {name: ada, password: {env: PATH}, groups: [admins]}
    - {name: bob, password: {property: java.vm.name}}
    - {name: cleo, password: {file: depot.properties, key: site}}
    - {name: dan, password-hash: "$pbkdf2-sha256$1$c2FsdA$AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"}
  users-file: depot.properties
  groups-file: depot.properties
  anonymous: {name: guest, groups: guests}
  rights:
    - {queue: ">", read: admins, write: "admins, guests", admin: [admins]}
    - {topic: prices.>, read: guests, monitor: admins}
    - {temporary: true, read: guests}
  oidc: {issuer: "https://login.example", audience: waybill, user-claim: email, groups-claim: roles, client-id: console, scope: openid}
  relay: admins
  login-timeout: 10s
  unused-connections: 10
  ldap-rights:
    url: ldap://127.0.0.1:9
    user: cn=broker
    password: open
    queues: ou=Queue,o=depot
    topics: ou=Topic,o=depot
    temporary: ou=Temp,o=depot
    read-filter: (cn=r)
    write-filter: (cn=w)
    admin-filter: (cn=a)
    member-attribute: uniqueMember
    members: {group-class: groupOfUniqueNames, group-name: cn, user-class: account, user-name: uid}
    refresh: 1m

tls: {certificate: broker.pem, key: broker.key, key-password: open, ca: ca.pem, crl: revoked.pem}
statistics: false
jmx: {register: never, domain: depot, listen: "127.0.0.1:1099"}
cluster:
  node: a
  members: {a: "a.example:7001", b: "b.example:7001", c: "[::1]:7001"}
  listen: 0.0.0.0:7001
  url: https://a.example:8161
  tls: {certificate: a.pem, key: a.key, ca: nodes.pem}
  secret: the secret of these nodes
  previous-secret: their secret before that
  election-timeout: 1s
  keep-log: 1gb
