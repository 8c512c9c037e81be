#!/usr/bin/env bash
# Starts containerd with the pods' network and images. It runs in the machine: prepare.sh IP IMAGE
set -euo pipefail

# The pods' bridge leads nowhere, and gives the node its address.
ip link add cni0 type bridge
ip address add "$1/24" dev cni0
ip link set cni0 up
install -D bridge.conflist /etc/cni/net.d/bridge.conflist
install -D containerd.toml /etc/containerd/config.toml
systemctl start containerd

# No image can be pulled, so the one that holds each pod's namespaces is made of catatonit.
tar -cf layer.tar --dereference -C /usr/bin catatonit
cat >config.json <<JSON
{"architecture": "amd64", "os": "linux",
 "config": {"Entrypoint": ["/catatonit", "-P"], "User": "65535:65535"},
 "rootfs": {"type": "layers", "diff_ids": ["sha256:$(sha256sum layer.tar | cut -c1-64)"]}}
JSON
echo '[{"RepoTags": ["pause:local"], "Config": "config.json", "Layers": ["layer.tar"]}]' >manifest.json
tar -cf pause.tar manifest.json config.json layer.tar

for image in pause.tar "$2"; do
  ctr --namespace=k8s.io images import "$image"
done
