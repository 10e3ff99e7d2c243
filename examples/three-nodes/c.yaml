name: broker1
listeners: ["tcp://127.0.0.1:61636", "stomp://127.0.0.1:61633"]
http: 8163
cluster:
  node: c
  members: {a: "127.0.0.1:7001", b: "127.0.0.1:7002", c: "127.0.0.1:7003"}
