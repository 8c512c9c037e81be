# Prometheus rules for randend. Replicas that share `namespace` and `job` count as one fleet.
groups:
  - name: randend
    rules:
      - alert: RandendDown
        # Any target that was a randend in the last day, whatever its job is called.
        expr: up == 0 and on (namespace, job, instance) last_over_time(randen_build_info[1d])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} doesn't answer scrapes"
          description: If it runs, check that the NetworkPolicy admits Prometheus.

      - alert: RandendErrors
        expr: |
          sum by (namespace, job) (rate(grpc_server_handled_total{grpc_service="randen.v1.RandomService", grpc_code=~"Unknown|Internal|Unavailable|DataLoss"}[5m]))
            / sum by (namespace, job) (rate(grpc_server_handled_total{grpc_service="randen.v1.RandomService"}[5m]))
            > 0.01
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.job }} fails {{ $value | humanizePercentage }} of its calls"
          description: These are the daemon's faults, not bad requests. Read its log.

      - alert: RandendOverloaded
        expr: sum by (namespace, job, limit) (rate(randen_overload_refusals_total[5m])) > 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job }} refuses calls at its {{ $labels.limit }} limit"
          description: Add replicas, or find the client that doesn't read its replies.

      - alert: RandendEntropyFailure
        expr: randen_entropy_failing == 1 or increase(randen_entropy_failures_total[10m]) > 0
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} failed to read the kernel's entropy"
          description: It serves no fresh results while this lasts. Check that seccomp allows getrandom.

      - alert: RandendKeyReloadFailing
        expr: randen_key_reload_failing == 1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} can't read its keys"
          description: It serves its last good keys, but would not start again. Its log names the file.

      - alert: RandendKeysDisagree
        # Some replicas, but not all, hold this key in this role. That is normal for a minute or
        # two after the Secret changes.
        expr: |
          count by (namespace, job, key_id, current) (randen_key_info)
            < on (namespace, job) group_left count by (namespace, job) (randen_build_info)
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: "The replicas of {{ $labels.job }} disagree about key {{ $labels.key_id }}"
          description: A session fails on the replicas that lack its key. Pause any rotation.

      - alert: RandendCertificateReloadFailing
        expr: randen_tls_reload_failing == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} can't read its TLS files"
          description: It serves its last good certificate, but would not start again.

      - alert: RandendCertificateExpiresSoon
        expr: randen_tls_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "The certificate of {{ $labels.instance }} has under 14 days left"
          description: Renew it. randend reads the new one without a restart.

      - alert: RandendCertificateExpiring
        expr: randen_tls_certificate_expiry_timestamp_seconds - time() < 86400
        labels:
          severity: critical
        annotations:
          summary: "The certificate of {{ $labels.instance }} has under a day left"
          description: Once it expires, no client can connect.

      - alert: RandendSlowKernel
        expr: randen_kernel_info{kernel="portable"} == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} runs without AES instructions"
          description: Results are the same, but far slower. Check --kernel and the VM's CPU model.
