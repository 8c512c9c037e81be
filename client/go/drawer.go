package randen

import (
	"context"
	"io"
	"math"

	pb "github.com/randend/randend/client/go/randenv1"
)

// Alphanumeric is the daemon's default alphabet for Text.
const Alphanumeric = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

// Drawer is where results come from: a [*Client] for fresh ones, a [*Cursor] for repeatable ones,
// or a [Session], which documents the methods. Code that takes a Drawer can run on a client in
// production and on a cursor in a test. A session is one draw, so it is for one call: another call
// reads the same bits, and a smaller count gives a prefix of a larger one.
type Drawer interface {
	Bytes(ctx context.Context, n int) ([]byte, error)
	Reader(ctx context.Context) *Reader
	Source(ctx context.Context) *Source
	Perm(ctx context.Context, n int) ([]int, error)
	PermPrefix(ctx context.Context, n uint64, count int) ([]uint64, error)
	Sample(ctx context.Context, population uint64, count int) ([]uint64, error)
	Choices(ctx context.Context, population uint64, count int) ([]uint64, error)
	WeightedSample(ctx context.Context, weights []float64, count int) ([]int, error)
	WeightedChoices(ctx context.Context, weights []float64, count int) ([]int, error)
	Ints(ctx context.Context, low, high int64, count int) ([]int64, error)
	Uniform(ctx context.Context, low, high float64, count int) ([]float64, error)
	Normal(ctx context.Context, mean, stddev float64, count int) ([]float64, error)
	Exponential(ctx context.Context, rate float64, count int) ([]float64, error)
	Bernoulli(ctx context.Context, p float64, count int) ([]bool, error)
	Text(ctx context.Context, alphabet string, length, count int) ([]string, error)
	Symbols(ctx context.Context, symbols []string, length, count int) ([]string, error)
	UUIDs(ctx context.Context, count int) ([]string, error)
	take() drawer
}

// drawer implements Drawer for clients, cursors and sessions alike.
type drawer struct {
	client *Client
	// A field of its own, so that the zero Session fails and never draws fresh results.
	fresh  bool
	id     identity
	offset uint64
	// If it is set, it stands in for all of the above.
	cursor *Cursor
}

// take returns the drawer of one call. It uses up a cursor's draw, so a call takes it only once.
func (d drawer) take() drawer {
	if d.cursor != nil {
		return d.cursor.Next().drawer
	}
	return d
}

// position returns the session and offset that ask for the values after the first `done`. Fresh
// results have neither.
func (d drawer) position(done uint64) (*pb.Session, uint64) {
	if d.fresh {
		return nil, 0
	}
	return d.id.proto(), d.offset + done
}

// checkMode catches a session that was lost, or gained, between here and the daemon.
func (d drawer) checkMode(got pb.Mode) error {
	want := pb.Mode_MODE_KEYED
	if d.fresh {
		want = pb.Mode_MODE_FRESH
	} else if d.id.kind == kindSeed {
		want = pb.Mode_MODE_SEEDED
	}
	if got != want {
		return badReply("is %v, but the request was for %v", got, want)
	}
	return nil
}

// Bytes returns n bytes.
func (d drawer) Bytes(ctx context.Context, n int) ([]byte, error) {
	d = d.take()
	// From this size on a Reader is faster, since it copies the bytes only once.
	if n < 64<<10 || uint64(n) > math.MaxUint64-d.offset || checkCount(n, 1) != nil {
		return alone.Bytes(d, n).run(ctx)
	}
	reader := newReader(ctx, d, uint64(n), maxBlockBytes)
	defer reader.Close()
	data := make([]byte, n)
	if _, err := io.ReadFull(reader, data); err != nil {
		return nil, err
	}
	return data, nil
}

// Perm returns the integers below n in a random order.
func (d drawer) Perm(ctx context.Context, n int) ([]int, error) { return alone.Perm(d, n).run(ctx) }

// PermPrefix returns the first count of that order, in memory that grows with count alone.
func (d drawer) PermPrefix(ctx context.Context, n uint64, count int) ([]uint64, error) {
	return alone.PermPrefix(d, n, count).run(ctx)
}

// Sample returns count different integers below population, in the order drawn.
func (d drawer) Sample(ctx context.Context, population uint64, count int) ([]uint64, error) {
	return alone.Sample(d, population, count).run(ctx)
}

// Choices returns count integers below population, which may repeat.
func (d drawer) Choices(ctx context.Context, population uint64, count int) ([]uint64, error) {
	return alone.Choices(d, population, count).run(ctx)
}

// WeightedSample returns count different indices of weights, each drawn in proportion to the
// weight that remains. The weights need not sum to 1.
func (d drawer) WeightedSample(ctx context.Context, weights []float64, count int) ([]int, error) {
	return alone.WeightedSample(d, weights, count).run(ctx)
}

// WeightedChoices returns count indices of weights, which may repeat.
func (d drawer) WeightedChoices(ctx context.Context, weights []float64, count int) ([]int, error) {
	return alone.WeightedChoices(d, weights, count).run(ctx)
}

// Ints returns count integers from low to high, both included.
func (d drawer) Ints(ctx context.Context, low, high int64, count int) ([]int64, error) {
	return alone.Ints(d, low, high, count).run(ctx)
}

// Uniform returns count reals from low up to, but not including, high.
func (d drawer) Uniform(ctx context.Context, low, high float64, count int) ([]float64, error) {
	return alone.Uniform(d, low, high, count).run(ctx)
}

// Normal returns count reals from a normal distribution.
func (d drawer) Normal(ctx context.Context, mean, stddev float64, count int) ([]float64, error) {
	return alone.Normal(d, mean, stddev, count).run(ctx)
}

// Exponential returns count reals from the exponential distribution whose mean is 1/rate.
func (d drawer) Exponential(ctx context.Context, rate float64, count int) ([]float64, error) {
	return alone.Exponential(d, rate, count).run(ctx)
}

// Bernoulli returns count values, each true with probability p.
func (d drawer) Bernoulli(ctx context.Context, p float64, count int) ([]bool, error) {
	return alone.Bernoulli(d, p, count).run(ctx)
}

// Text returns count strings of length code points of an alphabet, such as [Alphanumeric].
func (d drawer) Text(ctx context.Context, alphabet string, length, count int) ([]string, error) {
	return alone.Text(d, alphabet, length, count).run(ctx)
}

// Symbols is Text with letters that may each be any text, such as an emoji or a word.
func (d drawer) Symbols(ctx context.Context, symbols []string, length, count int) ([]string, error) {
	return alone.Symbols(d, symbols, length, count).run(ctx)
}

// UUIDs returns count version 4 UUIDs, in lower case with hyphens.
func (d drawer) UUIDs(ctx context.Context, count int) ([]string, error) {
	return alone.UUIDs(d, count).run(ctx)
}

// Permute returns count positions, from offset on, of the permutation of the integers below size
// that the session's path names. Any slice takes time in its own length. The draw must be 0.
func (s Session) Permute(ctx context.Context, size, offset uint64, count int) ([]uint64, error) {
	return alone.Permute(s, size, offset, count).run(ctx)
}

// Arm is one arm of an experiment. Weights need not sum to 1. Renaming an arm moves its units.
type Arm struct {
	Name   string
	Weight float64
}

// Assign returns the name of each unit's arm in the experiment that the session's path names.
// The draw must be 0.
func (s Session) Assign(ctx context.Context, arms []Arm, units ...string) ([]string, error) {
	return alone.Assign(s, arms, units...).run(ctx)
}

// Range gives an arm the places from From up to, but not including, To. Each unit has one fixed
// place from 0 up to 100 in an experiment. Ranges may leave gaps and share names, but not overlap.
type Range struct {
	Name     string
	From, To float64
}

// AssignRanges is Assign by ranges, with which a ramp of one arm moves no unit of another. A unit
// in no range gets "".
func (s Session) AssignRanges(ctx context.Context, arms []Range, units ...string) ([]string, error) {
	return alone.AssignRanges(s, arms, units...).run(ctx)
}
