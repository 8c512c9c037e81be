package randen

import (
	"context"
	"io"

	pb "github.com/randend/randend/client/go/randenv1"
)

// Alphanumeric is the daemon's default alphabet for Text.
const Alphanumeric = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

// Drawer is where results come from: a [*Client] for fresh ones, or a [Session]. Code that takes a
// Drawer can run fresh in production and seeded in a test.
//
// In a session, a smaller count gives a prefix of a larger one.
type Drawer interface {
	// Bytes returns n bytes.
	Bytes(ctx context.Context, n int) ([]byte, error)
	// Reader returns an endless stream; in a session, of the bytes that Bytes gives.
	Reader(ctx context.Context) *Reader
	// Source returns that stream as a source for math/rand/v2.
	Source(ctx context.Context) *Source

	// Perm returns the integers below n in a random order.
	Perm(ctx context.Context, n int) ([]int, error)
	// PermPrefix returns the first count of that order, in memory that grows with count alone.
	PermPrefix(ctx context.Context, n uint64, count int) ([]uint64, error)
	// Sample returns count different integers below population, in the order drawn.
	Sample(ctx context.Context, population uint64, count int) ([]uint64, error)
	// Choices returns count integers below population, which may repeat.
	Choices(ctx context.Context, population uint64, count int) ([]uint64, error)
	// WeightedSample returns count different indices of weights, each drawn in proportion to the
	// weight that remains. There may be 1,000,000 weights, and they need not sum to 1.
	WeightedSample(ctx context.Context, weights []float64, count int) ([]int, error)
	// WeightedChoices returns count indices of weights, which may repeat.
	WeightedChoices(ctx context.Context, weights []float64, count int) ([]int, error)

	// Ints returns count integers from low to high, both included.
	Ints(ctx context.Context, low, high int64, count int) ([]int64, error)
	// Uniform returns count reals from low up to, but not including, high.
	Uniform(ctx context.Context, low, high float64, count int) ([]float64, error)
	// Normal returns count reals from a normal distribution.
	Normal(ctx context.Context, mean, stddev float64, count int) ([]float64, error)
	// Exponential returns count reals from the exponential distribution whose mean is 1/rate.
	Exponential(ctx context.Context, rate float64, count int) ([]float64, error)
	// Bernoulli returns count values, each true with probability p.
	Bernoulli(ctx context.Context, p float64, count int) ([]bool, error)

	// Text returns count strings of length code points of an alphabet, such as [Alphanumeric].
	Text(ctx context.Context, alphabet string, length, count int) ([]string, error)
	// UUIDs returns count version 4 UUIDs, in lower case with hyphens.
	UUIDs(ctx context.Context, count int) ([]string, error)

	origin() drawer
}

// drawer implements Drawer for clients and sessions alike.
type drawer struct {
	client *Client
	// Said outright, so that the zero value is not fresh.
	fresh  bool
	id     identity
	offset uint64
}

func (d drawer) origin() drawer { return d }

// session returns the session field of a request, which is nil for fresh results.
func (d drawer) session() (*pb.Session, error) {
	if d.fresh {
		return nil, nil
	}
	if err := d.id.check(); err != nil {
		return nil, err
	}
	return d.id.proto(), nil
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
	p := planBytes(n, false)
	if n < minPipelinedBytes || p.check(d) != nil {
		return p.run(ctx, d)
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
func (d drawer) Perm(ctx context.Context, n int) ([]int, error) {
	return planPerm(n, d.offset).run(ctx, d)
}

// PermPrefix returns the first count of the integers below n in a random order.
func (d drawer) PermPrefix(ctx context.Context, n uint64, count int) ([]uint64, error) {
	return planShuffle[uint64](n, count).run(ctx, d)
}

// Sample returns count different integers below population.
func (d drawer) Sample(ctx context.Context, population uint64, count int) ([]uint64, error) {
	return planSample(population, count, withoutReplacement).run(ctx, d)
}

// Choices returns count integers below population, which may repeat.
func (d drawer) Choices(ctx context.Context, population uint64, count int) ([]uint64, error) {
	return planSample(population, count, withReplacement).run(ctx, d)
}

// WeightedSample returns count different indices of weights.
func (d drawer) WeightedSample(ctx context.Context, weights []float64, count int) ([]int, error) {
	return planWeighted(weights, count, withoutReplacement).run(ctx, d)
}

// WeightedChoices returns count indices of weights, which may repeat.
func (d drawer) WeightedChoices(ctx context.Context, weights []float64, count int) ([]int, error) {
	return planWeighted(weights, count, withReplacement).run(ctx, d)
}

// Ints returns count integers from low to high, both included.
func (d drawer) Ints(ctx context.Context, low, high int64, count int) ([]int64, error) {
	return planInts(low, high, count).run(ctx, d)
}

// Uniform returns count reals from low up to, but not including, high.
func (d drawer) Uniform(ctx context.Context, low, high float64, count int) ([]float64, error) {
	return planUniform(low, high, count).run(ctx, d)
}

// Normal returns count reals from a normal distribution.
func (d drawer) Normal(ctx context.Context, mean, stddev float64, count int) ([]float64, error) {
	return planNormal(mean, stddev, count).run(ctx, d)
}

// Exponential returns count reals whose mean is 1/rate.
func (d drawer) Exponential(ctx context.Context, rate float64, count int) ([]float64, error) {
	return planExponential(rate, count).run(ctx, d)
}

// Bernoulli returns count values, each true with probability p.
func (d drawer) Bernoulli(ctx context.Context, p float64, count int) ([]bool, error) {
	return planBernoulli(p, count).run(ctx, d)
}

// Text returns count strings of length code points of the alphabet.
func (d drawer) Text(ctx context.Context, alphabet string, length, count int) ([]string, error) {
	return planText(alphabet, length, count).run(ctx, d)
}

// UUIDs returns count version 4 UUIDs.
func (d drawer) UUIDs(ctx context.Context, count int) ([]string, error) {
	return planUUIDs(count).run(ctx, d)
}

// Permute returns count positions, from offset on, of the permutation of the integers below size
// that the session's path names. Any slice takes time in its own length. The draw must be 0.
func (s Session) Permute(ctx context.Context, size, offset uint64, count int) ([]uint64, error) {
	return planPermute(size, count).run(ctx, s.Skip(offset).origin())
}

// Assign returns the name of each unit's arm in the experiment that the session's path names.
// The draw must be 0.
func (s Session) Assign(ctx context.Context, arms []Arm, units ...string) ([]string, error) {
	return planAssign(arms, units).run(ctx, s.drawer)
}
