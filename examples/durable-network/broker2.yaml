name: broker2
listeners: ["tcp://127.0.0.1:61626", "stomp://127.0.0.1:61623"]
http: 8162
