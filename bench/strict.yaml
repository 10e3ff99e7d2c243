# For the workload "strict". The attempts outlast any run, so a failing group is never parked.
destinations:
  - queue: strict.>
    ordering: strict
    retry: {attempts: 10000, delay: 100ms}
