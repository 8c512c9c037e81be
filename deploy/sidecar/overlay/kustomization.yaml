# The component in use: kubectl kustomize deploy/sidecar/overlay
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - app.yaml

components:
  - ../component

images:
  - name: randend
    newName: registry.example.com/randend
