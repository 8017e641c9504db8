# Every node reports the same fleet gauges, so these rules take their max and not their sum.
groups:
  - name: anteroom
    rules:
      - alert: AnteroomNodeDown
        expr: up{job="anteroom"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} cannot be scraped.'

      - alert: AnteroomFleetHasNoSeats
        expr: max by (fleet) (anteroom_fleet_waiting) > 0 and max by (fleet) (anteroom_fleet_seats) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.fleet }} has waiting tickets and no seats.'

      - alert: AnteroomLongWait
        expr: max by (fleet) (anteroom_fleet_oldest_wait_seconds) > 600
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'A ticket of {{ $labels.fleet }} has waited for more than 10 minutes.'

      - alert: AnteroomLoadShedding
        expr: rate(anteroom_overload_refusals_total[5m]) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} rejects joins. Add a node.'

      - alert: AnteroomDeadlinesLate
        expr: histogram_quantile(0.99, sum by (le) (rate(anteroom_deadline_lateness_seconds_bucket[5m]))) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Deadlines are enforced more than a second late.

      - alert: AnteroomWebhookBacklog
        expr: anteroom_deliveries_waiting > 1000
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} has more than 1,000 unsent deliveries.'
