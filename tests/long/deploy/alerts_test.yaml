# For `promtool test rules`. Beside each fault is a healthy twin, which must stay quiet.
rule_files:
  - ../../../deploy/helm/randend/files/alerts.yaml

tests:
  - name: a replica goes away
    interval: 1m
    input_series:
      - {series: 'up{instance="a"}', values: 1 0x30}
      - {series: 'randen_build_info{instance="a"}', values: 1 stale}
      - {series: 'up{instance="healthy"}', values: 1x30}
      - {series: 'randen_build_info{instance="healthy"}', values: 1x30}
      - {series: 'up{instance="another program"}', values: 0x30}
    alert_rule_test:
      - {alertname: RandendDown, eval_time: 4m}
      - alertname: RandendDown
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: a doesn't answer scrapes
              description: If it runs, check that the NetworkPolicy admits Prometheus.

  - name: every pod is replaced by one that never starts, while another fleet rolls out well
    interval: 1m
    input_series:
      - {series: 'randen_build_info{job="a", instance="old"}', values: 1x5 stale}
      - {series: 'up{job="a", instance="old"}', values: 1x5 stale}
      - {series: 'up{job="a", instance="new"}', values: _x6 0x60}
      - {series: 'randen_build_info{job="healthy", instance="old"}', values: 1x5 stale}
      - {series: 'randen_build_info{job="healthy", instance="new"}', values: _x7 1x60}
      - {series: 'randen_ready{job="healthy", instance="new"}', values: _x7 1x60}
    alert_rule_test:
      - {alertname: RandendOutage, eval_time: 8m}
      - alertname: RandendOutage
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, job: a}
            exp_annotations:
              summary: a has no ready replica
              description: Look at its pods' events and logs. If it was removed on purpose, silence this for a day.
      - alertname: RandendOutage
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: critical, job: a}
            exp_annotations:
              summary: a has no ready replica
              description: Look at its pods' events and logs. If it was removed on purpose, silence this for a day.

  - name: one replica of two turns unready, and later the other
    interval: 1m
    input_series:
      - {series: 'randen_build_info{job="a", instance="first"}', values: 1x30}
      - {series: 'randen_build_info{job="a", instance="second"}', values: 1x30}
      - {series: 'randen_ready{job="a", instance="first"}', values: 0x30}
      - {series: 'randen_ready{job="a", instance="second"}', values: 1x15 0x15}
    alert_rule_test:
      - alertname: RandendNotReady
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: a, instance: first}
            exp_annotations:
              summary: first runs, but isn't ready
              description: Its log says why, such as an expired certificate or a lost socket.
      - {alertname: RandendOutage, eval_time: 10m}
      - alertname: RandendOutage
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, job: a}
            exp_annotations:
              summary: a has no ready replica
              description: Look at its pods' events and logs. If it was removed on purpose, silence this for a day.

  - name: connections and calls are refused at the edge
    interval: 1m
    input_series:
      - {series: 'randen_connections_refused_total{job="a", reason="max_connections"}', values: 0+60x20}
      - {series: 'randen_connections_refused_total{job="port checks", reason="handshake"}', values: 0+60x20}
      - {series: 'randen_transport_refusals_total{job="a"}', values: 0+60x20}
      - {series: 'randen_transport_refusals_total{job="one burst"}', values: 0x16 500x4}
    alert_rule_test:
      - alertname: RandendRefusingConnections
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: a, reason: max_connections}
            exp_annotations:
              summary: a refuses connections at its max_connections limit
              description: Add replicas, or raise the memory limit or the limit on open files.
      - alertname: RandendTransportRefusals
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: a}
            exp_annotations:
              summary: a refuses calls before it has read them
              description: Find the client whose requests are too large or too many at once.

  - name: calls wait for workers
    interval: 1m
    input_series:
      - {series: 'randen_queue_wait_seconds_bucket{job="a", le="0.1"}', values: 0+10x20}
      - {series: 'randen_queue_wait_seconds_bucket{job="a", le="1"}', values: 0+100x20}
      - {series: 'randen_queue_wait_seconds_bucket{job="a", le="+Inf"}', values: 0+100x20}
      - {series: 'randen_queue_wait_seconds_bucket{job="healthy", le="0.1"}', values: 0+95x20}
      - {series: 'randen_queue_wait_seconds_bucket{job="healthy", le="1"}', values: 0+100x20}
      - {series: 'randen_queue_wait_seconds_bucket{job="healthy", le="+Inf"}', values: 0+100x20}
      - {series: 'randen_queue_wait_seconds_bucket{job="idle", le="0.1"}', values: 0x20}
      - {series: 'randen_queue_wait_seconds_bucket{job="idle", le="+Inf"}', values: 0x20}
    alert_rule_test:
      - alertname: RandendQueueSlow
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: a}
            exp_annotations:
              summary: Costly calls to a wait for a worker
              description: Add replicas or workers, or give the busiest caller a work_per_second.

  - name: limits come near
    interval: 1m
    input_series:
      - {series: 'randen_budget_used{instance="a", budget="reply_memory"}', values: 80x40}
      - {series: 'randen_budget_limit{instance="a", budget="reply_memory"}', values: 100x40}
      - {series: 'randen_budget_used{instance="one greedy client", budget="reply_memory"}', values: 50x40}
      - {series: 'randen_budget_limit{instance="one greedy client", budget="reply_memory"}', values: 100x40}
      - {series: 'randen_connections{instance="a"}', values: 90x40}
      - {series: 'randen_connections_limit{instance="a"}', values: 100x40}
      - {series: 'randen_connections{instance="brief"}', values: 10x30 100x10}
      - {series: 'randen_connections_limit{instance="brief"}', values: 100x40}
      - {series: 'randen_build_info{instance="a"}', values: 1x40}
      - {series: 'process_open_fds{instance="a"}', values: 90x40}
      - {series: 'process_max_fds{instance="a"}', values: 100x40}
      - {series: 'process_open_fds{instance="another program"}', values: 90x40}
      - {series: 'process_max_fds{instance="another program"}', values: 100x40}
      - {series: 'process_resident_memory_bytes{instance="a"}', values: 95x40}
      - {series: 'randen_memory_limit_bytes{instance="a"}', values: 100x40}
      - {series: 'process_resident_memory_bytes{instance="healthy"}', values: 80x40}
      - {series: 'randen_memory_limit_bytes{instance="healthy"}', values: 100x40}
    alert_rule_test:
      - alertname: RandendBudgetNearlyFull
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, budget: reply_memory}
            exp_annotations:
              summary: a has used most of its reply_memory budget
              description: Refusals come next. Add replicas, or raise the memory limit.
      - alertname: RandendConnectionsNearlyFull
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: a is near its cap on connections
              description: At the cap, idle clients must reconnect. Add replicas, or raise the memory limit.
      - alertname: RandendDescriptorsNearlyFull
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: a is near its limit on open files
              description: Raise the hard limit, or add replicas.
      - alertname: RandendMemoryNearlyFull
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: a is near its memory limit
              description: Raise the limit before the kernel kills it.

  - name: callers are refused, and their file goes bad
    interval: 1m
    input_series:
      - {series: 'randen_caller_refusals_total{job="a", caller="batch", reason="work_per_second"}', values: 0+60x20}
      - {series: 'randen_caller_refusals_total{job="a", caller="within its quota", reason="overload"}', values: 0+60x20}
      - {series: 'randen_access_refusals_total{job="a"}', values: 0+1x20}
      - {series: 'randen_access_refusals_total{job="one stray call"}', values: 0x3 1x17}
      - {series: 'randen_callers_reload_failing{instance="a"}', values: 1x20}
      - {series: 'randen_callers_reload_failing{instance="brief"}', values: 0x18 1 1}
    alert_rule_test:
      - alertname: RandendCallerAtQuota
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: a, caller: batch, reason: work_per_second}
            exp_annotations:
              summary: batch is held at its work_per_second quota
              description: Tell that team, or raise the quota in the callers file.
      - alertname: RandendAccessRefused
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: a}
            exp_annotations:
              summary: a keeps refusing a client that is no caller
              description: The log names the client's identities.
      - alertname: RandendCallersReloadFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: a can't read its callers file
              description: It serves its last good callers, so nobody can be turned out, and it would not start again.

  - name: calls fail
    interval: 1m
    input_series:
      - {series: 'grpc_server_handled_total{job="a", grpc_service="randen.v1.RandomService", grpc_code="OK"}', values: 0+90x20}
      - {series: 'grpc_server_handled_total{job="a", grpc_service="randen.v1.RandomService", grpc_code="Internal"}', values: 0+10x20}
      - {series: 'grpc_server_handled_total{job="bad requests", grpc_service="randen.v1.RandomService", grpc_code="InvalidArgument"}', values: 0+10x20}
      - {series: 'grpc_server_handled_total{job="another program", grpc_service="other", grpc_code="Internal"}', values: 0+10x20}
      - {series: 'randen_overload_refusals_total{job="a", limit="streams"}', values: 0+60x20}
      - {series: 'randen_overload_refusals_total{job="one burst", limit="streams"}', values: 0x16 500x4}
    alert_rule_test:
      - alertname: RandendErrors
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, job: a}
            exp_annotations:
              summary: a fails 10% of its calls
              description: These are the daemon's faults, not bad requests. Read its log.
      - alertname: RandendOverloaded
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: a, limit: streams}
            exp_annotations:
              summary: a refuses calls at its streams limit
              description: Add replicas, or find the client that doesn't read its replies.

  - name: entropy fails, first between two scrapes and then for good
    interval: 1m
    input_series:
      - {series: 'randen_entropy_failures_total{instance="a"}', values: 0 0 1x38}
      - {series: 'randen_entropy_failing{instance="a"}', values: 0x29 1x10}
    alert_rule_test:
      - alertname: RandendEntropyFailure
        eval_time: 3m
        exp_alerts: &entropy
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: a failed to read the kernel's entropy
              description: It serves no fresh results while this lasts. Check that seccomp allows getrandom.
      - {alertname: RandendEntropyFailure, eval_time: 20m}
      - {alertname: RandendEntropyFailure, eval_time: 30m, exp_alerts: *entropy}

  - name: reloads fail
    interval: 1m
    input_series:
      - {series: 'randen_key_reload_failing{instance="a"}', values: 1x10}
      - {series: 'randen_key_reload_failing{instance="brief"}', values: 0x8 1 1}
      - {series: 'randen_tls_reload_failing{instance="a"}', values: 1x10}
      - {series: 'randen_tls_reload_failing{instance="brief"}', values: 0x8 1 1}
    alert_rule_test:
      - alertname: RandendKeyReloadFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: a can't read its keys
              description: It serves the last good ones until it restarts. Its log names the caller and the file.
      - alertname: RandendCertificateReloadFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: a can't read its TLS files
              description: It serves its last good certificate, but would not start again.

  - name: one replica misses a new key; another fleet has a key of its own
    interval: 1m
    input_series:
      - {series: 'randen_build_info{job="a", instance="1"}', values: 1x20}
      - {series: 'randen_build_info{job="a", instance="2"}', values: 1x20}
      - {series: 'randen_key_info{job="a", instance="1", key_id="old", current="true"}', values: 1x20}
      - {series: 'randen_key_info{job="a", instance="2", key_id="old", current="true"}', values: 1x20}
      - {series: 'randen_key_info{job="a", instance="1", key_id="new", current="false"}', values: 1x20}
      - {series: 'randen_build_info{job="b", instance="3"}', values: 1x20}
      - {series: 'randen_key_info{job="b", instance="3", key_id="other", current="true"}', values: 1x20}
    alert_rule_test:
      - {alertname: RandendKeysDisagree, eval_time: 5m}
      - alertname: RandendKeysDisagree
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, job: a, key_id: new, current: "false"}
            exp_annotations:
              summary: The replicas of a disagree about key new
              description: A session fails on the replicas that lack its key. Pause any rotation.

  - name: one replica misses a caller's key, which another caller also holds
    interval: 1m
    input_series:
      - {series: 'randen_build_info{job="a", instance="1"}', values: 1x20}
      - {series: 'randen_build_info{job="a", instance="2"}', values: 1x20}
      - {series: 'randen_key_info{job="a", instance="1", caller="whole", key_id="k"}', values: 1x20}
      - {series: 'randen_key_info{job="a", instance="2", caller="whole", key_id="k"}', values: 1x20}
      - {series: 'randen_key_info{job="a", instance="1", caller="torn", key_id="k"}', values: 1x20}
    alert_rule_test:
      - alertname: RandendKeysDisagree
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, job: a, caller: torn, key_id: k}
            exp_annotations:
              summary: The replicas of a disagree about key k
              description: A session fails on the replicas that lack its key. Pause any rotation.

  - name: a certificate of 90 days runs out in 25 hours, and another in 20 days
    interval: 1m
    input_series:
      - {series: 'randen_tls_certificate_expiry_timestamp_seconds{instance="a"}', values: 90000x70}
      - {series: 'randen_tls_certificate_start_timestamp_seconds{instance="a"}', values: -7686000x70}
      - {series: 'randen_tls_certificate_expiry_timestamp_seconds{instance="healthy"}', values: 1728000x70}
      - {series: 'randen_tls_certificate_start_timestamp_seconds{instance="healthy"}', values: -6048000x70}
    alert_rule_test:
      - alertname: RandendCertificateExpiresSoon
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: The certificate of a is overdue for renewal
              description: Renew it. randend reads the new one without a restart.
      - {alertname: RandendCertificateExpiring, eval_time: 20m}
      - alertname: RandendCertificateExpiring
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: The certificate of a is about to expire
              description: Once it expires, no client can connect.

  - name: of two certificates that last an hour, one is renewed after 42 minutes
    interval: 1m
    input_series:
      - {series: 'randen_tls_certificate_expiry_timestamp_seconds{instance="a"}', values: 3600x60}
      - {series: 'randen_tls_certificate_start_timestamp_seconds{instance="a"}', values: 0x60}
      - {series: 'randen_tls_certificate_expiry_timestamp_seconds{instance="healthy"}', values: 3600x41 6120x18}
      - {series: 'randen_tls_certificate_start_timestamp_seconds{instance="healthy"}', values: 0x41 2520x18}
    alert_rule_test:
      - {alertname: RandendCertificateExpiresSoon, eval_time: 41m}
      - {alertname: RandendCertificateExpiring, eval_time: 41m}
      - alertname: RandendCertificateExpiresSoon
        eval_time: 52m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: The certificate of a is overdue for renewal
              description: Renew it. randend reads the new one without a restart.
      - alertname: RandendCertificateExpiring
        eval_time: 56m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: The certificate of a is about to expire
              description: Once it expires, no client can connect.

  - name: an authority of a year has a week left, and one of a day has half of it
    interval: 1m
    input_series:
      - {series: 'randen_tls_client_ca_expiry_timestamp_seconds{instance="a"}', values: 604800x10}
      - {series: 'randen_tls_client_ca_start_timestamp_seconds{instance="a"}', values: -30931200x10}
      - {series: 'randen_tls_client_ca_expiry_timestamp_seconds{instance="healthy"}', values: 43200x10}
      - {series: 'randen_tls_client_ca_start_timestamp_seconds{instance="healthy"}', values: -43200x10}
    alert_rule_test:
      - alertname: RandendClientAuthorityExpiresSoon
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: The clients' last authority on a is overdue for renewal
              description: Once it expires, every client loses access. Add its successor to the file.

  - name: a slow kernel
    interval: 1m
    input_series:
      - {series: 'randen_kernel_info{instance="a", kernel="portable"}', values: 1x20}
      - {series: 'randen_kernel_info{instance="healthy", kernel="aesni"}', values: 1x20}
    alert_rule_test:
      - alertname: RandendSlowKernel
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, kernel: portable}
            exp_annotations:
              summary: a runs without AES instructions
              description: Results are the same, but far slower. Check --kernel and the VM's CPU model.
