groups:
  - name: gctrace
    rules:
      - alert: GcFindingCritical
        expr: gctrace_finding{severity="critical"} == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.command }} has {{ $labels.id }}; `gctrace ctl status` has the remedy"

      - alert: GcFindingWarning
        expr: gctrace_finding{severity="warning"} == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.command }} has {{ $labels.id }}; `gctrace ctl status` has the remedy"

      # No counter moves while a pause has not ended.
      - alert: GcPauseHasNotEnded
        expr: gctrace_current_pause_seconds > 5
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.command }} has been in one pause for {{ $value }} s"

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

      # Not with increase(), which cannot see the first pause of an operation.
      - alert: GcLongPause
        expr: |
          sum without (operation) (
            (gctrace_pause_seconds_count - ignoring (le) gctrace_pause_seconds_bucket{le="1.073741824"})
            - (
              gctrace_pause_seconds_count offset 5m
                - ignoring (le) gctrace_pause_seconds_bucket{le="1.073741824"} offset 5m
              or gctrace_pause_seconds_count * 0
            )
          ) > 0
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
        expr: gctrace_untraced_processes > 0
        for: 10m
        labels: {severity: info}
        annotations:
          summary: "A process is not traced; `gctrace ctl status` says why"

      - alert: GctraceLogFailing
        expr: gctrace_log_failing == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The log cannot be written; `gctrace ctl status` says why"
