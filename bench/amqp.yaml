# For the amqp workload. As in Artemis, one port serves every protocol.
listeners: ["auto://127.0.0.1"]
