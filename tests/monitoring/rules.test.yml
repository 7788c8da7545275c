# For `promtool test rules`. Each alert must fire for the instance "ill" or "cut off", and none for "well".
rule_files: [../../monitoring/rules.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'stockade_absent_loads_total{instance="ill"}', values: 0+1500x90 }
      - { series: 'stockade_absent_loads_total{instance="well"}', values: 0+1000x90 }
      - { series: 'stockade_lock_waits_total{instance="ill"}', values: 0+400x90 }
      - { series: 'stockade_lock_waits_total{instance="well"}', values: 0+200x90 }
      - { series: 'stockade_joined_flights_total{instance="ill"}', values: 0+3000x90 }
      - { series: 'stockade_joined_flights_total{instance="well"}', values: 0+1000x90 }
      - { series: 'stockade_fallback_rejected_total{instance="ill"}', values: 0+1x90 }
      - { series: 'stockade_fallback_rejected_total{instance="well"}', values: 0x64 1 2x24 }
      - { series: 'stockade_redis_up{instance="ill"}', values: 0x90 }
      - { series: 'stockade_redis_up{instance="well"}', values: 0x90 }
      - { series: 'stockade_redis_configured{instance="ill"}', values: 1x90 }
      - { series: 'stockade_redis_configured{instance="well"}', values: 0x90 }
      - { series: 'stockade_feed_lag_seconds{instance="cut off"}', values: 0+60x90 }
      - { series: 'stockade_database_writable{instance="cut off"}', values: 0x90 }
      - { series: 'stockade_feed_lag_seconds{instance="ill"}', values: 0.05x90 }
      - { series: 'stockade_feed_lag_seconds{instance="well"}', values: 0.05x90 }
      - { series: 'stockade_audited_keys_total{outcome="wrong", instance="ill"}', values: 0x40 1x49 }
      - { series: 'stockade_audited_keys_total{outcome="wrong", instance="well"}', values: 3x90 }
      - { series: 'stockade_database_writable{instance="ill"}', values: 0x90 }
      - { series: 'stockade_database_writable{instance="well"}', values: 1x90 }
      - { series: 'stockade_waiting_writes{instance="ill"}', values: 800x90 }
      - { series: 'stockade_waiting_writes{instance="well"}', values: 0x68 800 800 0x19 }
      - { series: 'stockade_outbox_lag_seconds{instance="ill"}', values: 0+60x90 }
      - { series: 'stockade_outbox_lag_seconds{instance="cut off"}', values: 0+60x90 }
      - { series: 'stockade_outbox_lag_seconds{instance="well"}', values: 1x90 }
      - { series: 'stockade_failing_webhooks{instance="ill"}', values: 1x90 }
      - { series: 'stockade_failing_webhooks{instance="well"}', values: 0x40 1x49 }
      - { series: 'stockade_webhook_backlog{instance="ill"}', values: 20000x90 }
      - { series: 'stockade_webhook_backlog{instance="well"}', values: 0x60 20000x29 }
      - { series: 'stockade_webhook_deliveries_total{outcome="skipped", instance="ill"}', values: 0x40 1x49 }
      - { series: 'stockade_webhook_deliveries_total{outcome="skipped", instance="well"}', values: 0x90 }
      - { series: 'up{instance="ill"}', values: 1x10 0x79 }
      - { series: 'stockade_instances{instance="ill"}', values: 2x10 stale }
      - { series: 'up{instance="well"}', values: 1x90 }
      - { series: 'stockade_instances{instance="well"}', values: 2x90 }
      - { series: 'up{instance="another program"}', values: 0x90 }
      - { series: 'stockade_clock_skew_seconds{instance="ill"}', values: -180x90 }
      - { series: 'stockade_clock_skew_seconds{instance="well"}', values: 0.02x90 }
      - { series: 'stockade_job_panics_total{instance="ill"}', values: 0x40 1x49 }
      - { series: 'stockade_job_panics_total{instance="well"}', values: 0x90 }
      - { series: 'stockade_errors_total{code="internal", instance="ill"}', values: 0x40 1x49 }
      - { series: 'stockade_errors_total{code="internal", instance="well"}', values: 0x90 }
    promql_expr_test:
      - expr: sum by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 70m
        exp_samples:
          - { labels: '{alertname="StockadePenetration", instance="ill"}', value: 1 }
          - { labels: '{alertname="StockadeBreakdown", instance="ill"}', value: 1 }
          - { labels: '{alertname="StockadeBudgetSpent", instance="ill"}', value: 1 }
          - { labels: '{alertname="StockadeRedisDown", instance="ill"}', value: 1 }
          - { labels: '{alertname="StockadeStale", instance="cut off"}', value: 1 }
          - { labels: '{alertname="StockadeCacheWrong", instance="ill"}', value: 1 }
          - { labels: '{alertname="StockadeCannotWrite", instance="ill"}', value: 1 }
          - { labels: '{alertname="StockadeWritesQueueing", instance="ill"}', value: 1 }
          - { labels: '{alertname="StockadeOutboxStuck", instance="ill"}', value: 1 }
          - { labels: '{alertname="StockadeWebhookFailing", instance="ill"}', value: 1 }
          - { labels: '{alertname="StockadeWebhookBacklog", instance="ill"}', value: 1 }
          - { labels: '{alertname="StockadeEventsSkipped", instance="ill"}', value: 1 }
          - { labels: '{alertname="StockadeDown", instance="ill"}', value: 1 }
          - { labels: '{alertname="StockadeClockSkew", instance="ill"}', value: 1 }
          - { labels: '{alertname="StockadeJobPanicked", instance="ill"}', value: 1 }
          - { labels: '{alertname="StockadeBug", instance="ill"}', value: 1 }
