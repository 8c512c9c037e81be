package randen_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	randen "github.com/randend/randend/client/go"
)

// checkSliced draws more than one reply holds, and compares it with single calls at the start,
// across the first join and at the end.
func checkSliced[T comparable](t *testing.T, name string, perCall int,
	draw func(from randen.Drawer, count int) ([]T, error)) {
	t.Run(name, func(t *testing.T) {
		session := client.KeyedSession("slices", keyID).At(3)
		const skipped, window = 5, 10
		whole := must(draw(session.Skip(skipped), perCall+2*window))
		for _, at := range []int{0, perCall - window/2, perCall + window} {
			want := must(draw(session.Skip(uint64(skipped+at)), window))
			if got := whole[at:][:window]; !slices.Equal(got, want) {
				t.Errorf("at %d: got %.40v, want %.40v", at, got, want)
			}
		}
	})
}

func TestSlicesJoinUp(t *testing.T) {
	checkSliced(t, "bytes", 4_194_000, func(from randen.Drawer, n int) ([]byte, error) {
		return from.Bytes(ctx, n)
	})
	checkSliced(t, "normal", 524_250, func(from randen.Drawer, n int) ([]float64, error) {
		return from.Normal(ctx, 0, 1, n)
	})
	checkSliced(t, "order", 1_000_000, func(from randen.Drawer, n int) ([]uint64, error) {
		return from.PermPrefix(ctx, 1<<32, n)
	})
	checkSliced(t, "wide sample", 524_250, func(from randen.Drawer, n int) ([]uint64, error) {
		return from.Sample(ctx, math.MaxUint64, n)
	})
	checkSliced(t, "weighted", 1_000_000, func(from randen.Drawer, n int) ([]int, error) {
		return from.WeightedChoices(ctx, []float64{2, 3, 5}, n)
	})
	checkSliced(t, "uuids", 104_850, func(from randen.Drawer, n int) ([]string, error) {
		return from.UUIDs(ctx, n)
	})
	checkSliced(t, "longest text", 15, func(from randen.Drawer, n int) ([]string, error) {
		return from.Text(ctx, "a🎲", 65536, n)
	})
}

func TestFreshSlicesOfOneOrderDoNotRepeat(t *testing.T) {
	const n = 1_100_000
	for name, indices := range map[string][]uint64{
		"PermPrefix": must(client.PermPrefix(ctx, n, n)),
		"Sample":     must(client.Sample(ctx, n, n)),
	} {
		seen := make([]bool, n)
		for _, index := range indices {
			seen[index] = true
		}
		if len(indices) != n || slices.Contains(seen, false) {
			t.Errorf("%s misses an index", name)
		}
	}
}

func TestFreshSlicesOfValuesDiffer(t *testing.T) {
	key := must(client.KeyBytes(ctx, 4_194_000+32))
	values := must(client.Ints(ctx, math.MinInt64, math.MaxInt64, 524_250+4))
	if slices.Equal(key[:32], key[4_194_000:]) || slices.Equal(key[4_194_000:], make([]byte, 32)) ||
		slices.Equal(values[:4], values[524_250:]) || slices.Contains(values, 0) {
		t.Error("the second slice is empty, or repeats the first")
	}
}

func TestAssignIsSlicedByWorkAndBySize(t *testing.T) {
	experiment := client.Session("p").Child("experiment")
	for _, shape := range []struct{ arms, units, padding int }{{1024, 6000, 0}, {2, 100, 100_000}} {
		arms, units := make([]randen.Arm, shape.arms), make([]string, shape.units)
		for i := range arms {
			arms[i] = randen.Arm{Name: fmt.Sprint("arm", i), Weight: 1}
		}
		for i := range units {
			units[i] = fmt.Sprint(strings.Repeat("u", shape.padding), i)
		}
		got := must(experiment.Assign(ctx, arms, units...))
		last := len(units) - 20
		if want := must(experiment.Assign(ctx, arms, units[last:]...)); !slices.Equal(got[last:], want) {
			t.Errorf("%+v: got %v, want %v", shape, got[last:], want)
		}
	}
}

func TestAMillionWeightsFit(t *testing.T) {
	weights := make([]float64, 1_000_000)
	weights[999_999] = 1
	if got := must(client.WeightedSample(ctx, weights, 1)); got[0] != 999_999 {
		t.Errorf("got %v", got)
	}
}

func TestNothingFromNothingIsEmpty(t *testing.T) {
	var none []string
	must(0, randen.Shuffle(ctx, client, none))
	if len(must(randen.Sample(ctx, client, none, 0)))+len(must(client.Bytes(ctx, 0))) != 0 {
		t.Error("got results")
	}
}

func TestBadArgumentsNameTheirCause(t *testing.T) {
	s, arms := client.Session("p"), []randen.Arm{{Name: "a", Weight: 1}}
	for cause, err := range map[string]error{
		"count is -1":          errorOf(client.Bytes(ctx, -1)),
		"size is -2":           errorOf(client.Perm(ctx, -2)),
		"only 0 to draw from":  errorOf(randen.Sample(ctx, client, []int{}, 1)),
		"only 10 to draw from": errorOf(client.Sample(ctx, 10, math.MaxInt)),
		"offset 8 plus count":  errorOf(s.Permute(ctx, 10, 8, 3)),
		"count 1000000 is":     errorOf(s.Skip(math.MaxUint64).Bytes(ctx, 1_000_000)),
		"stddev is -1":         errorOf(client.Normal(ctx, 0, -1, math.MaxInt)),
		"weights[1] is":        errorOf(client.WeightedChoices(ctx, []float64{1, math.NaN()}, 0)),
		"1000001 weights":      errorOf(client.WeightedSample(ctx, make([]float64, 1_000_001), 1)),
		"1 weights for 2":      errorOf(randen.WeightedSample(ctx, s, []int{1, 2}, []float64{1}, 1)),
		"length is 65537":      errorOf(client.Text(ctx, "ab", 65537, 1)),
		"alphabet is not":      errorOf(client.Text(ctx, "a\xff", 1, 1)),
		"units[1] is empty":    errorOf(s.Assign(ctx, arms, "u", "")),
		"the request has":      errorOf(s.Assign(ctx, arms, strings.Repeat("u", 8<<20))),
		"session.draw is 1":    errorOf(s.At(1).Assign(ctx, arms, "u")),
		"can't follow Skip":    randen.Shuffle(ctx, s.Skip(1), []int{1, 2}),
	} {
		wantError(t, err, randen.ErrInvalid, cause)
	}
}
