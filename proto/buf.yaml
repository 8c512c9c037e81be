version: v2
lint:
  use:
    - STANDARD
  # These names are those of the protocols that the daemon speaks.
  ignore:
    - connect
    - grpc
breaking:
  use:
    - FILE
