package rng

import (
	"context"
	_ "embed"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
	"google.golang.org/grpc/codes"
)

//go:embed randen.wasm
var wasm []byte

// An instance's memory can't shrink. So a large one gets no more Rngs, and goes with its last.
const retiringBytes = 64 << 20

// module is the compiled code, with the instances in which new Rngs open.
type module struct {
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
	// There are more slots than processors, so each processor soon finds a slot of its own.
	slots    []slot
	lastSlot atomic.Uint32
	// This remembers the slot that each processor last used, whose memory is in its cache.
	recent sync.Pool
}

type slot = atomic.Pointer[instance]

var loadModule = sync.OnceValues(func() (*module, error) {
	processors := runtime.GOMAXPROCS(0)
	ctx := experimental.WithCompilationWorkers(context.Background(), processors)
	m := &module{runtime: wazero.NewRuntime(ctx), slots: make([]slot, 2*processors)}
	var err error
	if m.compiled, err = m.runtime.CompileModule(ctx, wasm); err != nil {
		return nil, failure(codes.Internal, "the WebAssembly module doesn't load: %v", err)
	}
	return m, nil
})

// anyInstance returns a locked instance, if possible one that nobody was using.
func anyInstance() (*instance, error) {
	m, err := loadModule()
	if err != nil {
		return nil, err
	}
	place, _ := m.recent.Get().(*slot)
	for tries := 0; ; tries, place = tries+1, nil {
		if place == nil {
			place = &m.slots[m.lastSlot.Add(1)%uint32(len(m.slots))]
		}
		in := place.Load()
		if in == nil {
			if in, err = newInstance(m); err != nil {
				return nil, err
			}
			place.Store(in)
		}
		if tries >= len(m.slots) {
			in.Lock()
		} else if !in.TryLock() {
			continue
		}
		if in.broken == nil && len(in.memory.bytes) <= retiringBytes {
			m.recent.Put(place)
			return in, nil
		}
		place.CompareAndSwap(in, nil)
		in.Unlock()
	}
}

// callForText calls a function that needs no Rng, and returns its result.
func callForText(name string, inputs ...any) (string, error) {
	in, err := anyInstance()
	if err != nil {
		return "", err
	}
	defer in.Unlock()
	return in.text(name, inputs...)
}
