# shellcheck shell=bash
# Regenerate the checked-in stubs after a change to the proto
protoc --proto_path=proto --plugin=protoc-gen-grpc="$RANDEN_ENV/bin/grpc_python_plugin" \
  --python_out=client/python/src --pyi_out=client/python/src --grpc_out=client/python/src \
  proto/randen/v1/random.proto
