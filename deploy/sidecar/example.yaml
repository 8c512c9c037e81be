# A whole pod with the sidecar. Its "application" is the randen command, which deals five cards.
#
#   randen keygen -o current
#   kubectl create secret generic randend-keys --from-file=current
#   kubectl apply -f example.yaml
#   kubectl logs job/deal
apiVersion: batch/v1
kind: Job
metadata:
  name: deal
spec:
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: app
          image: randend:1.2.0
          command: [randen, shuffle, -i, 1-52, -n, "5"]
          env:
            - {name: RANDEN_SERVER, value: "unix:/run/randend/randend.sock"}
          # The socket, but not the keys.
          volumeMounts:
            - {name: randend-socket, mountPath: /run/randend, readOnly: true}
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
      initContainers:
        - name: randend
          image: randend:1.2.0
          # A native sidecar: it starts before the application and stops after it.
          restartPolicy: Always
          args:
            - --listen=unix:/run/randend/randend.sock
            - --listen_http=$(LISTEN_HTTP)
            # Only containers that mount the volume reach the socket, whatever user they run as.
            - --socket_mode=0666
            - --keys=/etc/randend/keys
            - --memory=$(MEMORY_LIMIT)
            # Probes and Prometheus dial the pod's address.
            - --metrics=0.0.0.0:7311
          env:
            # For JSON over HTTP, set it to unix:/run/randend/http.sock.
            - {name: LISTEN_HTTP, value: ""}
            - name: MEMORY_LIMIT
              valueFrom:
                resourceFieldRef: {resource: limits.memory}
          ports:
            - {name: randend-metrics, containerPort: 7311}
          # Holds the application back until the socket answers.
          startupProbe:
            exec:
              command: [randen, --server, "unix:/run/randend/randend.sock", health]
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: 7311}
            timeoutSeconds: 3
          readinessProbe:
            httpGet: {path: /readyz, port: 7311}
            timeoutSeconds: 3
          # docs/reference/performance.md says how these were measured.
          resources:
            requests: {cpu: 125m, memory: 64Mi}
            limits: {memory: 256Mi}
          volumeMounts:
            - {name: randend-socket, mountPath: /run/randend}
            - {name: randend-keys, mountPath: /etc/randend/keys, readOnly: true}
          # It names no user, so the pod's or the image's applies, or the one that OpenShift assigns.
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: randend-socket
          emptyDir: {medium: Memory, sizeLimit: 1Mi}
        - name: randend-keys
          secret:
            secretName: randend-keys
            # 0444. Only the sidecar mounts it, and 0440 would force an fsGroup on the whole pod.
            defaultMode: 292
