# shellcheck shell=bash
# Regenerate the checked-in stubs after a change to the proto

# The one on the PATH belongs to the C++ libraries. This one goes with grpcio's plugin.
protoc=$RANDEN_ENV/bin/protoc
"$protoc" --proto_path=proto --plugin=protoc-gen-grpc="$RANDEN_ENV/bin/grpc_python_plugin" \
  --pyi_out=client/python/src --grpc_out=client/python/src proto/randen/v1/random.proto
"$(env_prefix tools/env/stubs.yml)/bin/protoc" --proto_path=proto --python_out=client/python/src \
  proto/randen/v1/random.proto

# client/go/go.mod pins the plugins; `go tool -n` builds one and prints its path.
go_module=$(go -C client/go list -m)
"$protoc" --proto_path=proto \
  --plugin=protoc-gen-go="$(go -C client/go tool -n protoc-gen-go)" \
  --plugin=protoc-gen-go-grpc="$(go -C client/go tool -n protoc-gen-go-grpc)" \
  --go_out="module=$go_module:client/go" --go-grpc_out="module=$go_module:client/go" \
  proto/randen/v1/random.proto
