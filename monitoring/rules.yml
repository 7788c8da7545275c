# Prometheus alerts. The runbook in docs/operations.md says what to do about each.
groups:
  - name: stockade-cache
    rules:
      - alert: StockadePenetration
        expr: rate(stockade_absent_loads_total[5m]) > 20
        for: 10m
        labels: { severity: warning }
        annotations: { summary: Requests for things that do not exist are passing the Bloom filter and reaching SQL }
      - alert: StockadeBreakdown
        expr: rate(stockade_lock_waits_total[5m]) + rate(stockade_joined_flights_total[5m]) > 50
        for: 10m
        labels: { severity: warning }
        annotations: { summary: Readers keep waiting while hot keys are rebuilt }
      - alert: StockadeBudgetSpent
        expr: rate(stockade_fallback_rejected_total[2m]) > 0
        for: 5m
        labels: { severity: critical }
        annotations: { summary: "An avalanche: misses are over the fallback budget, and get stale answers or 503" }
      - alert: StockadeRedisDown
        expr: stockade_redis_up == 0 and stockade_redis_configured == 1
        for: 1m
        labels: { severity: warning }
        annotations: { summary: "Redis is not in use, so every miss of L1 goes to SQL" }
      - alert: StockadeStale
        expr: stockade_feed_lag_seconds > 1
        for: 30s
        labels: { severity: critical }
        annotations: { summary: "The change feed cannot be read, so polls are marked stale" }
      - alert: StockadeCacheWrong
        expr: increase(stockade_audited_keys_total{outcome="wrong"}[1h]) > 0
        labels: { severity: warning }
        annotations: { summary: "The audit found a cached value that disagreed with the database, and put it right" }

  - name: stockade-writes
    rules:
      - alert: StockadeCannotWrite
        expr: stockade_database_writable == 0 and stockade_feed_lag_seconds <= 1
        for: 30s
        labels: { severity: critical }
        annotations: { summary: "The database answers, but writes fail" }
      - alert: StockadeWritesQueueing
        expr: stockade_waiting_writes > 500
        for: 2m
        labels: { severity: warning }
        annotations: { summary: "Sales arrive faster than they commit, or their cabinets are locked" }
      - alert: StockadeOutboxStuck
        expr: stockade_outbox_lag_seconds > 10 and stockade_feed_lag_seconds <= 1
        for: 1m
        labels: { severity: critical }
        annotations: { summary: "Some events do not reach their log, so followers and webhooks do not get them" }
      - alert: StockadeWebhookFailing
        expr: stockade_failing_webhooks > 0
        for: 1h
        labels: { severity: info }
        annotations: { summary: A tenant's receiver has been failing for an hour }
      - alert: StockadeWebhookBacklog
        expr: stockade_webhook_backlog > 10000
        for: 30m
        labels: { severity: warning }
        annotations: { summary: Webhooks are far behind their events }
      - alert: StockadeEventsSkipped
        expr: increase(stockade_webhook_deliveries_total{outcome="skipped"}[1h]) > 0
        labels: { severity: warning }
        annotations: { summary: A webhook gave up events that were always refused or had been pruned }

  - name: stockade-process
    rules:
      - alert: StockadeDown
        expr: up == 0 and on (job, instance) last_over_time(stockade_instances[1d])
        for: 1m
        labels: { severity: critical }
        annotations: { summary: An instance no longer answers scrapes }
      - alert: StockadeClockSkew
        expr: abs(stockade_clock_skew_seconds) > 5
        for: 10m
        labels: { severity: warning }
        annotations: { summary: An instance's clock and the database's disagree }
      - alert: StockadeJobPanicked
        expr: increase(stockade_job_panics_total[1h]) > 0
        labels: { severity: warning }
        annotations: { summary: "A background job panicked, and was started again" }
      - alert: StockadeBug
        expr: increase(stockade_errors_total{code="internal"}[1h]) > 0
        labels: { severity: warning }
        annotations: { summary: A request got a 500. The log has its cause }
