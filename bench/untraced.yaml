# For the workload "trace-cost", as the process to compare with.
trace: {enabled: false}
