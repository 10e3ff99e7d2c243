# For the everyday workloads. The benchmark adds a TLS listener, and a certificate that it makes for the run.
destinations:
  - queue: strict-few-groups.>
    ordering: strict
