# For `promtool test rules`. Beside each fault is a healthy twin, which must stay quiet.
rule_files:
  - ../../deploy/helm/randend/files/alerts.yaml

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
              description: It serves its last good keys, but would not start again. Its log names the file.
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

  - name: a certificate runs out 25 hours from now
    interval: 1m
    input_series:
      - {series: 'randen_tls_certificate_expiry_timestamp_seconds{instance="a"}', values: 90000x70}
      - {series: 'randen_tls_certificate_expiry_timestamp_seconds{instance="healthy"}', values: 2592000x70}
    alert_rule_test:
      - alertname: RandendCertificateExpiresSoon
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: The certificate of a has under 14 days left
              description: Renew it. randend reads the new one without a restart.
      - {alertname: RandendCertificateExpiring, eval_time: 20m}
      - alertname: RandendCertificateExpiring
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: The certificate of a has under a day left
              description: Once it expires, no client can connect.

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
