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

// function is one of those in core/rng/c_api.h.
type function int

const (
	fnAlloc function = iota
	fnFree
	fnSeeds
	fnKinds
	fnOpen
	fnOpenSeed
	fnReplay
	fnClose
	fnChild
	fnDraw
	fnToken
	fnCommitment
	fnRecord
	fnFinish
	fnRecordToken
	fnRecordExport
)

var exportNames = [...]string{
	fnAlloc: "alloc", fnFree: "free", fnSeeds: "rng_seeds", fnKinds: "rng_kinds",
	fnOpen: "rng_open", fnOpenSeed: "rng_open_seed", fnReplay: "rng_replay", fnClose: "rng_free",
	fnChild: "rng_child", fnDraw: "rng_draw", fnToken: "rng_token", fnCommitment: "rng_commitment",
	fnRecord: "rng_record", fnFinish: "rng_finish",
	fnRecordToken: "record_token", fnRecordExport: "record_export",
}

const (
	resultBytes   = 16
	scratchBytes  = 8192
	maxInputBytes = 256 << 20
)

// instance is one running copy of the module, in which many Rngs live. Its methods need its lock.
type instance struct {
	sync.Mutex
	module    api.Module
	memory    *memory
	functions [len(exportNames)]api.Function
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
	in := &instance{memory: new(memory)}
	ctx := experimental.WithMemoryAllocator(context.Background(), in.memory)
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize")
	var err error
	if in.module, err = m.runtime.InstantiateModule(ctx, m.compiled, config); err != nil {
		return nil, failure(codes.Internal, "the WebAssembly module doesn't start: %v", err)
	}
	runtime.AddCleanup(in, func(module api.Module) { module.Close(context.Background()) }, in.module)
	in.result = in.invoke(fnAlloc, resultBytes+scratchBytes)
	in.scratch = in.result + resultBytes
	return in, in.broken
}

// invoke calls a function whose first arguments are the values. On a trap it sets `broken`.
func (in *instance) invoke(name function, values ...uint64) uint64 {
	copy(in.stack[:], values)
	if in.broken != nil {
		return 0
	}
	if in.functions[name] == nil {
		in.functions[name] = in.module.ExportedFunction("randen_" + exportNames[name])
	}
	if err := in.functions[name].CallWithStack(context.Background(), in.stack[:]); err != nil {
		in.broken = failure(codes.Internal, "the Rng's module has failed, perhaps for lack of memory: %v", err)
		clear(in.memory.bytes)
		return 0
	}
	return uint64(uint32(in.stack[0]))
}

// call runs a function whose last argument is the result, and then wipes the inputs.
func (in *instance) call(name function, values ...uint64) (returned uint64, err error) {
	if err, in.refused = in.refused, nil; err == nil {
		in.stack[len(values)] = in.result
		returned = in.invoke(name, values...)
	}
	clear(in.memory.bytes[in.scratch:][:in.scratchUsed])
	for _, b := range in.blocks {
		in.invoke(fnFree, b.address, b.size)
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

func (in *instance) field(offset uint64) uint32 {
	return binary.LittleEndian.Uint32(in.memory.bytes[in.result+offset:])
}

// data returns the last call's result, which lasts until the next.
func (in *instance) data() []byte { return in.memory.bytes[in.field(8):][:in.field(4)] }

// reserve makes aligned room for an input of the next call. If it can't, that call fails.
func (in *instance) reserve(bytes int) (address uint64, ok bool) {
	size := uint64(bytes)
	switch {
	case in.scratchUsed+size <= scratchBytes:
		address = in.scratch + in.scratchUsed
		in.scratchUsed += (size + 7) &^ 7
	case size > maxInputBytes:
		in.refused = invalid("an argument has %d bytes; the limit is 256 MiB", size)
	default:
		address = in.invoke(fnAlloc, size)
		in.blocks = append(in.blocks, block{address, size})
	}
	return address, address != 0
}

// put stores an input of the next call, and returns its address.
func put[T string | []byte](in *instance, input T) uint64 {
	address, ok := in.reserve(len(input))
	if ok {
		copy(in.memory.bytes[address:], input)
	}
	return address
}

// putKey is put for a key that may be missing.
func (in *instance) putKey(key []byte) uint64 {
	if key == nil {
		return 0
	}
	return put(in, key)
}

func size(text string) uint64 { return uint64(len(text)) }
