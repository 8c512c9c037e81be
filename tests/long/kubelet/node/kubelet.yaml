apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cgroupDriver: systemd
# The API server shows no certificate when it asks for logs or runs a command.
authentication:
  anonymous: {enabled: true}
  webhook: {enabled: false}
authorization: {mode: AlwaysAllow}
# How soon a changed Secret reaches its volume.
syncFrequency: 10s
makeIPTablesUtilChains: false
# No DNS runs, but without an address each pod gets a warning.
clusterDNS: [10.0.0.10]
