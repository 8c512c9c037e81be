# Adds the sidecar to each Deployment labelled randend-sidecar=true, and gives the Deployment's
# first container the socket and RANDEN_SERVER. The keys come from the Secret randend-keys.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

# A merge patch finds a container by its name, so the first one borrows a known name meanwhile.
patches:
  - target: {kind: Deployment, labelSelector: randend-sidecar=true}
    patch: |
      - {op: move, from: /spec/template/spec/containers/0/name, path: /ownName}
      - {op: add, path: /spec/template/spec/containers/0/name, value: randend-client}
  - target: {kind: Deployment, labelSelector: randend-sidecar=true}
    path: sidecar.yaml
  - target: {kind: Deployment, labelSelector: randend-sidecar=true}
    patch: |
      - {op: move, from: /ownName, path: /spec/template/spec/containers/0/name}
