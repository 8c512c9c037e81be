# Prometheus rules for randend. Replicas that share `namespace` and `job` count as one fleet.
groups:
  - name: randend
    rules:
      - alert: RandendOutage
        # A pod that is gone leaves no `up == 0` behind, so this goes by the fleets of the last day.
        expr: |
          count by (namespace, job) (last_over_time(randen_build_info[1d]))
            unless on (namespace, job) (randen_build_info unless randen_ready == 0)
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.job }} has no ready replica"
          description: Look at its pods' events and logs. If it was removed on purpose, silence this for a day.

      - alert: RandendDown
        # Any target that was a randend in the last day, whatever its job is called.
        expr: up == 0 and on (namespace, job, instance) last_over_time(randen_build_info[1d])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} doesn't answer scrapes"
          description: If it runs, check that the NetworkPolicy admits Prometheus.

      - alert: RandendNotReady
        expr: randen_ready == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} runs, but isn't ready"
          description: Its log says why, such as an expired certificate or a lost socket.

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

      - alert: RandendRefusingConnections
        # Failed handshakes are left out, since every port check is one.
        expr: sum by (namespace, job, reason) (rate(randen_connections_refused_total{reason!="handshake"}[5m])) > 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job }} refuses connections at its {{ $labels.reason }} limit"
          description: Add replicas, or raise the memory limit or the limit on open files.

      - alert: RandendTransportRefusals
        expr: sum by (namespace, job) (rate(randen_transport_refusals_total[5m])) > 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job }} refuses calls before it has read them"
          description: Find the client whose requests are too large or too many at once.

      - alert: RandendQueueSlow
        expr: histogram_quantile(0.9, sum by (namespace, job, le) (rate(randen_queue_wait_seconds_bucket[5m]))) > 0.5
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "Costly calls to {{ $labels.job }} wait for a worker"
          description: Add replicas or workers, or give the busiest caller a work_per_second.

      - alert: RandendBudgetNearlyFull
        # One client can take half of what is free. Connections have an alert of their own, and a
        # lack of socket memory refuses nothing.
        expr: randen_budget_used{budget!~"(connection|socket)_memory"} / randen_budget_limit > 0.7
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has used most of its {{ $labels.budget }} budget"
          description: Refusals come next. Add replicas, or raise the memory limit.

      - alert: RandendConnectionsNearlyFull
        expr: randen_connections / randen_connections_limit > 0.8
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} is near its cap on connections"
          description: At the cap, idle clients must reconnect. Add replicas, or raise the memory limit.

      - alert: RandendDescriptorsNearlyFull
        expr: process_open_fds / process_max_fds > 0.8 and on (namespace, job, instance) randen_build_info
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} is near its limit on open files"
          description: Raise the hard limit, or add replicas.

      - alert: RandendMemoryNearlyFull
        expr: process_resident_memory_bytes / randen_memory_limit_bytes > 0.9
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} is near its memory limit"
          description: Raise the limit before the kernel kills it.

      - alert: RandendCallerAtQuota
        expr: sum by (namespace, job, caller, reason) (rate(randen_caller_refusals_total{reason!="overload"}[5m])) > 0.1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.caller }} is held at its {{ $labels.reason }} quota"
          description: Tell that team, or raise the quota in the callers file.

      - alert: RandendAccessRefused
        expr: sum by (namespace, job) (rate(randen_access_refusals_total[5m])) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job }} keeps refusing a client that is no caller"
          description: The log names the client's identities.

      - alert: RandendCallersReloadFailing
        expr: randen_callers_reload_failing == 1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} can't read its callers file"
          description: It serves its last good callers, so nobody can be turned out, and it would not start again.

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
          description: It serves the last good ones until it restarts. Its log names the caller and the file.

      - alert: RandendKeysDisagree
        # Some replicas, but not all, hold this key in this role. That is normal for a minute or
        # two after the Secret changes.
        expr: |
          count by (namespace, job, caller, key_id, current) (randen_key_info)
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
        # cert-manager renews with a third of the lifetime left, and SPIRE with half.
        expr: |
          randen_tls_certificate_expiry_timestamp_seconds - time() < 14 * 86400
            unless randen_tls_certificate_expiry_timestamp_seconds - time()
              > (randen_tls_certificate_expiry_timestamp_seconds - randen_tls_certificate_start_timestamp_seconds) / 4
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The certificate of {{ $labels.instance }} is overdue for renewal"
          description: Renew it. randend reads the new one without a restart.

      - alert: RandendCertificateExpiring
        expr: |
          randen_tls_certificate_expiry_timestamp_seconds - time() < 86400
            unless randen_tls_certificate_expiry_timestamp_seconds - time()
              > (randen_tls_certificate_expiry_timestamp_seconds - randen_tls_certificate_start_timestamp_seconds) / 10
        labels:
          severity: critical
        annotations:
          summary: "The certificate of {{ $labels.instance }} is about to expire"
          description: Once it expires, no client can connect.

      - alert: RandendClientAuthorityExpiresSoon
        expr: |
          randen_tls_client_ca_expiry_timestamp_seconds - time() < 14 * 86400
            unless randen_tls_client_ca_expiry_timestamp_seconds - time()
              > (randen_tls_client_ca_expiry_timestamp_seconds - randen_tls_client_ca_start_timestamp_seconds) / 4
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The clients' last authority on {{ $labels.instance }} is overdue for renewal"
          description: Once it expires, every client loses access. Add its successor to the file.

      - alert: RandendSlowKernel
        expr: randen_kernel_info{kernel="portable"} == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} runs without AES instructions"
          description: Results are the same, but far slower. Check --kernel and the VM's CPU model.
