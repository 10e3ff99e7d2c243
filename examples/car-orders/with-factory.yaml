# Add this file for a consumer inside the broker. Leave it out to bring your own.
flows: [factory.yaml]
