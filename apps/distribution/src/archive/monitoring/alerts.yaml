# Alert rules for Prometheus. docs/operate/monitoring.md says how to use them, and what each metric means.
groups:
  - name: waybill
    rules:
      - alert: WaybillDown
        expr: up{job="waybill"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer, or refuses Prometheus's login"
      - alert: WaybillCannotStore
        expr: waybill_stalls{kind=~"disk-full|io-error"} > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} refuses persistent messages: {{ $labels.kind }}"
      - alert: WaybillDamagedMessage
        expr: waybill_stalls{kind="damaged"} > 0
        labels: {severity: critical}
        annotations:
          summary: "A message on {{ $labels.instance }} cannot be read, and its group waits. See 'waybill status'"
      - alert: WaybillDamagedDisk
        expr: waybill_damaged_segments > 0 or increase(waybill_repaired_records_total[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: "The disk of {{ $labels.instance }} has changed or lost data"
      - alert: WaybillDiskFillsUp
        expr: predict_linear(waybill_disk_free_bytes[1h], 4 * 3600) < 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "At this rate the disk of {{ $labels.instance }} is full within four hours"
      - alert: WaybillSlowDisk
        expr: histogram_quantile(0.99, rate(waybill_sync_seconds_bucket[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One sync in a hundred on {{ $labels.instance }} takes {{ $value | humanizeDuration }} or more"
      - alert: WaybillLongPauses
        expr: waybill_longest_turn_seconds > 0.5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} holds up all its clients for {{ $value | humanizeDuration }} at a time"
      - alert: WaybillProducersBlocked
        expr: waybill_blocked_producers > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} connections to {{ $labels.instance }} wait for room to send"
      - alert: WaybillQueueStalled
        expr: waybill_queue_stalled > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The queue {{ $labels.queue }} makes no progress. 'waybill status' says why"
      - alert: WaybillTopicStalled
        expr: waybill_topic_stalled > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A subscription of {{ $labels.topic }} makes no progress. 'waybill status' says why"
      - alert: WaybillFlowStalled
        expr: waybill_stalled_flows > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A flow of {{ $labels.instance }} keeps failing, or has rejected a file. 'waybill status' says why"
      - alert: WaybillGroupParked
        expr: waybill_queue_parked_groups > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} groups on {{ $labels.queue }} wait for an operator"
      - alert: WaybillConsumersBehind
        expr: waybill_queue_oldest_age_seconds > 300 and waybill_queue_consumers > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The oldest message on {{ $labels.queue }} has waited for {{ $value | humanizeDuration }}"
      # A reason's series starts with its first message, which increase() does not count.
      - alert: WaybillDeadLetters
        expr: |
          increase(waybill_queue_left_total{dead_lettered="true"}[10m]) > 0
          or (waybill_queue_left_total{dead_lettered="true"} unless waybill_queue_left_total offset 10m)
            and on (instance) waybill_depth offset 10m
        labels: {severity: warning}
        annotations:
          summary: "Messages on {{ $labels.queue }} have become dead letters: {{ $labels.reason }}"
      - alert: WaybillBridgeDown
        expr: waybill_bridge_up == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The bridge {{ $labels.bridge }} between {{ $labels.instance }} and {{ $labels.peer }} is down"
      - alert: WaybillNoLeader
        expr: max by (job, cluster) (waybill_cluster_leader) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "No node of the cluster serves clients"
      - alert: WaybillNodeMissing
        expr: waybill_cluster_member_up == 0 and on (instance) waybill_cluster_leader == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The node {{ $labels.node }} does not answer, or has no vote"
      - alert: WaybillCertificateExpires
        expr: waybill_certificate_expiry_time_seconds - time() < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: "The certificate {{ $labels.subject }} on {{ $labels.instance }} expires in {{ $value | humanizeDuration }}"
      - alert: WaybillReloadRefused
        expr: waybill_reload_refused > 0
        labels: {severity: warning}
        annotations:
          summary: "The last reload of {{ $labels.instance }} changed nothing, and a restart may fail. Its log says why"
