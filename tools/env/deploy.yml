# What ./dev check-deploy needs beyond the main environment and package.yml.
name: randend-deploy
channels:
  - conda-forge
dependencies:
  - bubblewrap=0.11.1
  - cmake=4.4.4
  - etcd=3.4.16
  - kubernetes-client=1.34.3
  - kubernetes-helm=4.2.0
  - kubernetes-server=1.34.3
  - ninja=1.13.2
  - prometheus=2.34.0
