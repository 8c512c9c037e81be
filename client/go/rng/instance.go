package rng

import (
	"context"
	"encoding/binary"
	"runtime"
	"sync"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"google.golang.org/grpc/codes"
)

const (
	resultBytes   = 16
	scratchBytes  = 8192
	maxInputBytes = 256 << 20
)

// instance is one running copy of the module, in which many Rngs live. Its interface is
// core/rng/c_api.h. Its methods need its lock.
type instance struct {
	sync.Mutex
	module    api.Module
	memory    *memory
	functions map[string]api.Function
	stack     [8]uint64
	// The addresses of the RandenResult, and of the room for small inputs.
	result, scratch uint64
	// The inputs of the next call: how much of the scratch they take, the blocks of those that
	// didn't fit, and why one couldn't be stored.
	scratchUsed uint64
	blocks      []block
	refused     error
	// After a trap, such as for lack of memory, the module's state can't be trusted.
	broken error
}

type block struct{ address, size uint64 }

func newInstance(m *module) (*instance, error) {
	in := &instance{memory: new(memory), functions: map[string]api.Function{}}
	ctx := experimental.WithMemoryAllocator(context.Background(), in.memory)
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize")
	var err error
	if in.module, err = m.runtime.InstantiateModule(ctx, m.compiled, config); err != nil {
		return nil, failure(codes.Internal, "the WebAssembly module doesn't start: %v", err)
	}
	runtime.AddCleanup(in, func(module api.Module) { module.Close(context.Background()) }, in.module)
	in.result = in.invoke("alloc", resultBytes+scratchBytes)
	in.scratch = in.result + resultBytes
	return in, in.broken
}

// invoke calls the function randen_NAME. On a trap it sets `broken`.
func (in *instance) invoke(name string, values ...uint64) uint64 {
	if in.broken != nil {
		return 0
	}
	function := in.functions[name]
	if function == nil {
		function = in.module.ExportedFunction("randen_" + name)
		in.functions[name] = function
	}
	copy(in.stack[:], values)
	if err := function.CallWithStack(context.Background(), in.stack[:]); err != nil {
		in.broken = failure(codes.Internal, "the Rng's module has failed, perhaps for lack of memory: %v", err)
		clear(in.memory.bytes)
		return 0
	}
	return uint64(uint32(in.stack[0]))
}

// call runs a function whose last argument is the result, and then wipes the inputs. An input is a
// uint64, a string, which goes as its address and size, or a key, which goes as its address or as 0.
func (in *instance) call(name string, inputs ...any) (returned uint64, err error) {
	values := make([]uint64, 0, len(in.stack))
	for _, input := range inputs {
		switch input := input.(type) {
		case string:
			values = append(values, put(in, input), uint64(len(input)))
		case []byte:
			values = append(values, put(in, input))
		default:
			values = append(values, input.(uint64))
		}
	}
	if err, in.refused = in.refused, nil; err == nil {
		returned = in.invoke(name, append(values, in.result)...)
	}
	clear(in.memory.bytes[in.scratch:][:in.scratchUsed])
	for _, b := range in.blocks {
		in.invoke("free", b.address, b.size)
	}
	in.scratchUsed, in.blocks = 0, in.blocks[:0]
	switch code := codes.Code(in.field(0)); {
	case err != nil:
		return 0, err
	case in.broken != nil:
		return 0, in.broken
	case code == codes.Aborted:
		return 0, divergence(in.data())
	case code != codes.OK:
		return 0, failure(code, "%s", in.data())
	}
	return returned, nil
}

// text is call for a function that gives a text. That may be a secret, so no copy stays here.
func (in *instance) text(name string, inputs ...any) (string, error) {
	if _, err := in.call(name, inputs...); err != nil {
		return "", err
	}
	defer clear(in.data())
	return string(in.data()), nil
}

// field reads the RandenResult, which has the code at offset 0, the size at 4 and the data at 8.
func (in *instance) field(offset uint64) uint32 {
	return binary.LittleEndian.Uint32(in.memory.bytes[in.result+offset:])
}

// data returns the last call's result, which lasts until the next.
func (in *instance) data() []byte { return in.memory.bytes[in.field(8):][:in.field(4)] }

// put stores an input of the next call, and returns its address, which is 0 if it is empty. If it
// can't be stored, that call fails.
func put[T string | []byte](in *instance, input T) (address uint64) {
	switch size := uint64(len(input)); {
	case size == 0:
	case in.scratchUsed+size <= scratchBytes:
		address = in.scratch + in.scratchUsed
		in.scratchUsed += (size + 7) &^ 7
	case size > maxInputBytes:
		in.refused = invalid("an argument has %d bytes; the limit is 256 MiB", size)
	default:
		address = in.invoke("alloc", size)
		in.blocks = append(in.blocks, block{address, size})
	}
	if address != 0 {
		copy(in.memory.bytes[address:], input)
	}
	return address
}

// memory is an instance's. Unlike wazero's own, it leaves no copy of its keys behind when it grows.
type memory struct{ bytes []byte }

func (m *memory) Allocate(_, _ uint64) experimental.LinearMemory { return m }

func (m *memory) Reallocate(size uint64) []byte {
	if size > uint64(cap(m.bytes)) {
		larger, err := allocate(int(size))
		if err != nil {
			return nil
		}
		copy(larger, m.bytes)
		m.Free()
		m.bytes = larger
	}
	return m.bytes
}

func (m *memory) Free() {
	if m.bytes != nil {
		release(m.bytes)
	}
	m.bytes = nil
}
