name: broker1
listeners: ["tcp://127.0.0.1:61616", "stomp://127.0.0.1:61613"]
http: 8161
cluster:
  node: a
  members: {a: "127.0.0.1:7001", b: "127.0.0.1:7002", c: "127.0.0.1:7003"}
