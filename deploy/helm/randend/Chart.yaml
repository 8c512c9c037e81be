apiVersion: v2
name: randend
description: Fresh and repeatable randomness over gRPC, as a shared service
type: application
version: 1.2.0
appVersion: 1.2.0
kubeVersion: ">=1.27.0-0"
