name: broker1
network:
  - name: prices
    uri: static:(tcp://127.0.0.1:61626,tcp://127.0.0.1:61636)
    network-ttl: 2
    dynamic-only: true
    decrease-network-consumer-priority: false
    conduit-subscriptions: false
    exclude: ["queue://>"]
