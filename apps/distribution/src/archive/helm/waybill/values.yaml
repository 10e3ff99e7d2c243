# docs/guides/kubernetes.md explains how to install, upgrade and resize.

# 1 is a single broker. 3 or 5 is a cluster, which survives the loss of one or two machines.
# An installed single broker cannot become a cluster, or a cluster a single broker.
replicas: 3

# Build the image from the archive's Dockerfile, and push it to your registry.
image:
  repository: waybill
  # The default is the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

# The operator who can always log in.
user: admin
# A Secret with the key "password" and, for a cluster, "cluster-secret". Without one, the chart makes up both.
existingSecret: ""

# Settings of waybill.yaml, such as destinations and security. They go into a ConfigMap, so write a password as
# {env: NAME} and give the variable in env or envFrom.
config: {}
# Further files beside waybill.yaml, such as routes, by name.
files: {}

# "options" is what follows the ? of a listener's address, such as needClientAuth=true.
listeners:
  openwire: {enabled: true, port: 61616, options: ""}
  stomp: {enabled: true, port: 61613, options: ""}
  amqp: {enabled: false, port: 5672, options: ""}
  mqtt: {enabled: false, port: 1883, options: ""}
  ws: {enabled: false, port: 61614, options: ""}
httpPort: 8161
clusterPort: 7001
# Where each port binds inside the pod. "${POD_IP}" keeps them off the pod's loopback.
bindAddress: 0.0.0.0

# Each names a Secret with tls.crt, tls.key and ca.crt.
tls:
  # Puts every listener and HTTP on TLS.
  clientsSecret: ""
  # Encrypts the traffic between the nodes of a cluster.
  nodesSecret: ""

service:
  type: ClusterIP
  annotations: {}

# Lets only the cluster's own pods reach clusterPort.
networkPolicy: true

# Each pod's volume. Kubernetes does not let an upgrade change these.
storage:
  size: 30Gi
  className: ""

# There is no limit on CPU, because a throttled leader loses its clients' time and then its election.
resources:
  requests: {cpu: "1", memory: 2560Mi}
  limits: {memory: 2560Mi}
javaOptions: -XX:MaxRAMPercentage=40

# No two nodes of a cluster run where this label has the same value. "" lets them, as on a laptop.
spreadBy: kubernetes.io/hostname

# How long a pod goes on serving while Kubernetes takes it out of the Service.
stopDelaySeconds: 5
terminationGracePeriodSeconds: 90

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  # Otherwise each start would open every file of the store to the group.
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}

clusterDomain: cluster.local

# These go into the pod or its container as they are.
env: []
envFrom: []
volumes: []
volumeMounts: []
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
priorityClassName: ""
