package rng

import (
	"bytes"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"unicode/utf8"
)

// textEnd follows each text in a result, and each symbol in an argument. UTF-8 never has this byte.
const textEnd = "\xff"

var (
	_ rand.Source = (*Rng)(nil)
	_ io.Reader   = (*Rng)(nil)
)

// Int returns an integer from low to high, both included.
func (r *Rng) Int(low, high int) int { return int(r.Int64(int64(low), int64(high))) }

// Int64 returns an integer from low to high, both included.
func (r *Rng) Int64(low, high int64) int64 {
	return int64(r.word(kindInteger, integer(low), integer(high)))
}

// Uint64 makes the Rng a [rand.Source]. It is an [Rng.Int64] over the whole range, so the record
// shows those words, and not what a [rand.Rand] makes of them.
func (r *Rng) Uint64() uint64 { return uint64(r.Int64(math.MinInt64, math.MaxInt64)) }

// Uniform returns a real from low up to, but not including, high.
func (r *Rng) Uniform(low, high float64) float64 {
	return math.Float64frombits(r.word(kindUniform, float(low), float(high)))
}

// Normal returns a real from a normal distribution.
func (r *Rng) Normal(mean, stddev float64) float64 {
	return math.Float64frombits(r.word(kindNormal, float(mean), float(stddev)))
}

// Exponential returns a real from the exponential distribution whose mean is 1/rate.
func (r *Rng) Exponential(rate float64) float64 {
	return math.Float64frombits(r.word(kindExponential, float(rate)))
}

// Bernoulli returns true with probability p.
func (r *Rng) Bernoulli(p float64) bool { return r.word(kindBernoulli, float(p)) != 0 }

// Bytes returns n bytes. A replay gives them again, so they are not for cryptographic keys.
func (r *Rng) Bytes(n int) (values []byte) {
	r.draw(kindBytes, n, func(data []byte) { values = bytes.Clone(data) })
	return values
}

// Read fills p with one draw of [Rng.Bytes]. Unlike the other draws, it returns its error.
func (r *Rng) Read(p []byte) (n int, err error) {
	err = Try(func() { r.draw(kindBytes, len(p), func(data []byte) { n = copy(p, data) }) })
	return n, err
}

// UUID returns a version 4 UUID, in lower case with hyphens.
func (r *Rng) UUID() string { return r.UUIDs(1)[0] }

// UUIDs returns count UUIDs, as one draw.
func (r *Rng) UUIDs(count int) []string { return r.texts(kindUUID, count) }

// Text returns length code points of an alphabet, such as randen.Alphanumeric.
func (r *Rng) Text(alphabet string, length int) string { return r.Texts(alphabet, length, 1)[0] }

// Texts returns count texts, as one draw.
func (r *Rng) Texts(alphabet string, length, count int) []string {
	return r.texts(kindText, count, integer(length), argument{kind: typeText, data: []byte(alphabet)})
}

// Symbols is [Rng.Texts] with letters that may each be any text, such as an emoji or a word.
func (r *Rng) Symbols(symbols []string, length, count int) []string {
	var joined []byte
	for i, symbol := range symbols {
		if !utf8.ValidString(symbol) {
			check(invalid("symbol %d is not UTF-8", i))
		}
		joined = append(append(joined, symbol...), textEnd...)
	}
	return r.texts(kindSymbols, count, integer(length), argument{kind: typeText, data: joined})
}

func (r *Rng) texts(kind uint64, count int, arguments ...argument) []string {
	var joined string
	r.draw(kind, count, func(data []byte) { joined = string(data) }, arguments...)
	return strings.Split(joined, textEnd)[:count]
}

// Perm returns the integers below n in a random order.
func (r *Rng) Perm(n int) []int { return r.PermPrefix(n, n) }

// PermPrefix returns the first count of that order.
func (r *Rng) PermPrefix(n, count int) []int { return r.indices(kindShuffle, count, integer(n)) }

// Sample returns count different integers below population, in the order drawn.
func (r *Rng) Sample(population, count int) []int {
	return r.indices(kindSample, count, integer(population))
}

// Choices returns count integers below population, which may repeat.
func (r *Rng) Choices(population, count int) []int {
	return r.indices(kindChoice, count, integer(population))
}

// WeightedSample returns count different indices of weights, each drawn in proportion to the
// weight that remains. The weights need not sum to 1.
func (r *Rng) WeightedSample(weights []float64, count int) []int {
	return r.indices(kindWeightedSample, count, floats(weights))
}

// WeightedChoices returns count indices of weights, which may repeat.
func (r *Rng) WeightedChoices(weights []float64, count int) []int {
	return r.indices(kindWeightedChoice, count, floats(weights))
}
