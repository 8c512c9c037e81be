# Stands for a Deployment that you already have. It needs only the label.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
  labels:
    randend-sidecar: "true"
spec:
  selector:
    matchLabels: {app: app}
  template:
    metadata:
      labels: {app: app}
    spec:
      containers:
        - name: app
          image: registry.example.com/app:1
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
