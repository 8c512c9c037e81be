package rng

import "github.com/tetratelabs/wazero/experimental"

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
