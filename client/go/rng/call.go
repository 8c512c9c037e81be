package rng

import (
	"encoding/binary"
	"math"
)

// The kinds of draw. docs/reference/rng.md freezes these numbers.
const (
	kindBytes = iota
	kindUUID
	kindText
	kindSymbols
	kindShuffle
	kindSample
	kindChoice
	kindWeightedSample
	kindWeightedChoice
)

const (
	kindInteger = 16 + iota
	kindUniform
	kindNormal
	kindExponential
	kindBernoulli
)

// The types of a RandenArgument. The zero argument asks for the parameter's default.
const (
	typeInteger = 1 + iota
	typeReal
	typeIntegers
	typeReals
	typeText
)

const argumentBytes = 16

type argument struct {
	kind uint32
	// A number's bits, or else the bytes of an array or a text.
	bits uint64
	data []byte
}

func integer[T int | int64](value T) argument {
	return argument{kind: typeInteger, bits: uint64(value)}
}

func float(value float64) argument { return argument{kind: typeReal, bits: math.Float64bits(value)} }

func floats(values []float64) argument {
	return argument{kind: typeReals, data: must(binary.Append(nil, binary.LittleEndian, values))}
}

// draw makes one call, and lends its result to `read`.
func (r *Rng) draw(kind uint64, count int, read func([]byte), arguments ...argument) {
	if uint64(count) > math.MaxUint32 {
		check(invalid("the count is %d; it must be from 0 to 2^32-1", count))
	}
	in, address := r.lock()
	defer in.Unlock()
	table := make([]byte, 0, 4*argumentBytes)
	for _, a := range arguments {
		size := len(a.data)
		if a.kind >= typeIntegers {
			a.bits = put(in, a.data)
		}
		if a.kind != typeText {
			size /= 8
		}
		table = binary.LittleEndian.AppendUint64(table, uint64(a.kind)|uint64(size)<<32)
		table = binary.LittleEndian.AppendUint64(table, a.bits)
	}
	must(in.call("rng_draw", address, r.name, kind, uint64(count), table, uint64(len(arguments))))
	read(in.data())
}

// word draws one integer or real, and returns its bits.
func (r *Rng) word(kind uint64, arguments ...argument) (bits uint64) {
	r.draw(kind, 1, func(data []byte) { bits = binary.LittleEndian.Uint64(data) }, arguments...)
	return bits
}

func (r *Rng) indices(kind uint64, count int, of argument) (values []int) {
	r.draw(kind, count, func(data []byte) {
		values = make([]int, len(data)/8)
		for i := range values {
			values[i] = int(binary.LittleEndian.Uint64(data[8*i:]))
		}
	}, of)
	return values
}
