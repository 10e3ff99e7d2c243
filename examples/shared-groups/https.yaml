# Add this file to serve the same endpoint over HTTPS. The run script shows how to make the key.
http: https://127.0.0.1:8443
tls:
  key-store: broker.p12
  key-store-password: {env: KEY_STORE_PASSWORD}
