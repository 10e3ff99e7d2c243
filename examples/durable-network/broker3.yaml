name: broker3
listeners: ["tcp://127.0.0.1:61636", "stomp://127.0.0.1:61633"]
http: 8163
