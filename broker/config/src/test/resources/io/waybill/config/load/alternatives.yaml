# The keys that exclude one in everything.yaml.
security:
  jaas: {config: login.config, domain: guests, certificate-domain: guests, group-class: com.example.Role}
tls: {key-store: broker.p12, key-store-password: open, trust-store: clients.p12, trust-store-password: open}
