# A failed scrape marks every series stale. That would resolve an alert, restart its `for`, and make
# `offset` find nothing. So each rule reads a range, or keeps its last value while `up` is 0.
groups:
  - name: gctrace
    rules:
      - alert: GcFindingCritical
        expr: |
          gctrace_finding{severity="critical"}
          or last_over_time(gctrace_finding{severity="critical"}[3m]) and on (job, instance) up == 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.command }} has {{ $labels.id }}; `gctrace ctl status` has the remedy"

      - alert: GcFindingWarning
        expr: |
          gctrace_finding{severity="warning"}
          or last_over_time(gctrace_finding{severity="warning"}[3m]) and on (job, instance) up == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.command }} has {{ $labels.id }}; `gctrace ctl status` has the remedy"

      # No counter moves while a pause has not ended.
      - alert: GcPauseHasNotEnded
        expr: |
          gctrace_current_pause_seconds > 5
          or last_over_time(gctrace_current_pause_seconds[3m]) > 5 and on (job, instance) up == 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.command }} has been in one pause for {{ $value }} s"

      # The heap after a young collection holds old garbage, and a live set may be from long ago.
      # So both must be high, where both are known.
      - alert: GcHeapNearlyFull
        expr: |
          (
            last_over_time(gctrace_heap_live_bytes[3m])
            or last_over_time(gctrace_heap_after_gc_bytes[3m])
          ) / last_over_time(gctrace_heap_max_bytes[3m]) > 0.85
          unless last_over_time(gctrace_heap_after_gc_bytes[3m])
            / last_over_time(gctrace_heap_max_bytes[3m]) <= 0.85
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The heap of {{ $labels.command }} is {{ $value | humanizePercentage }} full after GC"

      # The live set reaches the limit within four hours, at the rate of the last hour and of its
      # second half. A warm-up slows down, and one step up leaves that half before `for` has passed.
      - alert: GcHeapWillRunOut
        expr: |
          round(
            clamp_min(
              last_over_time(gctrace_heap_max_bytes[3m])
                - last_over_time(gctrace_heap_live_bytes[3m]), 0
            ) / (deriv(gctrace_heap_live_bytes[1h]) > 0), 60
          ) < 4 * 3600
          and predict_linear(gctrace_heap_live_bytes[30m], 4 * 3600)
            > last_over_time(gctrace_heap_max_bytes[3m])
          and deriv(gctrace_heap_live_bytes[30m])
            > clamp_min(deriv(gctrace_heap_live_bytes[30m] offset 30m) / 2, 0)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "At this rate the heap of {{ $labels.command }} is full in {{ $value | humanizeDuration }}"

      - alert: GcStalledOften
        expr: rate(gctrace_stalled_seconds_total[5m]) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The threads of {{ $labels.command }} wait for the collector"

      - alert: GcStoppedOften
        expr: rate(gctrace_stopped_seconds_total[5m]) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.command }} is stopped {{ $value | humanizePercentage }} of the time"

      # The gauge has recent pauses, and the counts have those that came while scrapes failed. They
      # are not read with increase(), which cannot see the first pause of an operation. A target
      # that is new to Prometheus may bring counts from long ago, so there the gauge alone decides.
      - alert: GcLongPause
        expr: |
          max_over_time(gctrace_longest_pause_seconds[5m]) > 1
          or sum without (operation) (
            last_over_time(gctrace_pause_seconds_count[5m])
              - ignoring (le) last_over_time(gctrace_pause_seconds_bucket{le="1.073741824"}[5m])
            - (
              last_over_time(gctrace_pause_seconds_count[1h] offset 5m) - ignoring (le)
                last_over_time(gctrace_pause_seconds_bucket{le="1.073741824"}[1h] offset 5m)
              or last_over_time(gctrace_pause_seconds_count[5m]) * 0
            )
          ) > 0
          unless (
            last_over_time(gctrace_pauses_total[5m])
            unless last_over_time(gctrace_pauses_total[1h] offset 5m)
          )
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.command }} paused for more than a second"

      - alert: GcPausesThrottled
        expr: rate(gctrace_pause_cause_seconds_total{cause="throttled"}[5m]) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The CPU quota of {{ $labels.command }} lengthens its pauses"

      - alert: GctraceLosesEvents
        expr: sum without (reason) (increase(gctrace_lost_events_total[10m])) > 0
        labels: {severity: info}
        annotations:
          summary: "Some events of {{ $labels.command }} were not recorded"

      - alert: GctraceCannotTrace
        expr: last_over_time(gctrace_untraced_processes[3m]) > 0
        for: 10m
        labels: {severity: info}
        annotations:
          summary: "A process is not traced; `gctrace ctl status` says why"

      - alert: GctraceLogFailing
        expr: last_over_time(gctrace_log_failing[3m]) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The log cannot be written; `gctrace ctl status` says why"
