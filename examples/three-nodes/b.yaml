name: broker1
listeners: ["tcp://127.0.0.1:61626", "stomp://127.0.0.1:61623"]
http: 8162
cluster:
  node: b
  members: {a: "127.0.0.1:7001", b: "127.0.0.1:7002", c: "127.0.0.1:7003"}
