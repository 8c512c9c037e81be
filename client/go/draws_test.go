package randen_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	randen "github.com/randend/randend/client/go"
	pb "github.com/randend/randend/client/go/randenv1"
)

// tests/quick/clients has the cases that all clients share, such as retries and large results.

func TestResultsNeverAliasTheirInput(t *testing.T) {
	s, rows, weights := client.Session("p"), [][2]int{{0, 1}, {2, 3}, {4, 5}, {6, 7}}, []float64{1, 1, 1, 1}
	before := slices.Clone(rows)
	for _, result := range [][][2]int{
		must(randen.Sample(ctx, s, rows, 4)), must(randen.Choices(ctx, s, rows, 4)),
		must(randen.WeightedSample(ctx, s, rows, weights, 4)), must(randen.WeightedChoices(ctx, s, rows, weights, 4)),
	} {
		clear(result)
	}
	must(0, randen.Shuffle(ctx, s, rows))
	if slices.SortFunc(rows, func(a, b [2]int) int { return a[0] - b[0] }); !slices.Equal(rows, before) {
		t.Errorf("the rows are now %v", rows)
	}
}

func TestARampByRangesMovesNobodyOutOfTheHoldOut(t *testing.T) {
	users := make([]string, 2000)
	for i := range users {
		users[i] = fmt.Sprint(i)
	}
	ramp := func(from float64) []string {
		arms := []randen.Range{{Name: "holdout", To: 10}, {Name: "green", From: from, To: 100}}
		return must(client.Session("p").AssignRanges(ctx, arms, users...))
	}
	moves, after := map[string]bool{}, ramp(50)
	for i, arm := range ramp(95) {
		moves[arm+">"+after[i]] = true
	}
	if got := fmt.Sprint(moves); got != "map[>:true >green:true green>green:true holdout>holdout:true]" {
		t.Errorf("the moves are %s", got)
	}
}

func TestAnEmojiOfTwoCodePointsTakesSymbols(t *testing.T) {
	const heart = "\u2764\uFE0F"
	wantError(t, errorOf(client.Text(ctx, "🍎🍐"+heart, 8, 1)), randen.ErrInvalid, "symbols")
	token := must(client.Session("p").Symbols(ctx, []string{"🍎", heart}, 40, 1))[0]
	if hearts := strings.Count(token, heart); hearts == 0 || hearts+strings.Count(token, "🍎") != 40 {
		t.Errorf("got %q", token)
	}
}

func TestVectorsPastOneReplyJoinUp(t *testing.T) {
	s, shares := client.Session("p"), &pb.GetNumbersRequest_Dirichlet{Alpha: []float64{1, 2, 3}}
	all := must(randen.Numbers[float32](ctx, s, shares, 400_000))
	if last := must(randen.Numbers[float32](ctx, s.Skip(399_999), shares, 1)); !slices.Equal(all[3*399_999:], last) {
		t.Errorf("the end is not %v", last)
	}
	wide := &pb.GetNumbersRequest_Dirichlet{Alpha: slices.Repeat([]float64{1}, 1000)}
	wantError(t, errorOf(randen.Numbers[float64](ctx, s, wide, 1<<30)), randen.ErrInvalid, "16 GiB")
}

func TestEachTakesAnyTypeOfNumberThatFits(t *testing.T) {
	draw := func(mean randen.Column) []int64 {
		return must(randen.Numbers[int64](ctx, client.Session("p"), &pb.GetNumbersRequest_Poisson{}, 2, mean))
	}
	want := draw(randen.Each("mean", []float64{4, 4000}))
	for _, mean := range []randen.Column{randen.Each("mean", []int{4, 4000}), randen.Each("mean", []float32{4, 4000})} {
		if got := draw(mean); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestKeyBytesOfAnySize(t *testing.T) {
	key := must(client.KeyBytes(ctx, 5<<20))
	if end := key[5<<20-32:]; len(end) != 32 || slices.Equal(end, key[:32]) || slices.Max(end) == 0 {
		t.Error("the end is empty, or repeats the start")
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
		"count is -1":                            errorOf(client.Bytes(ctx, -1)),
		"count is -2":                            errorOf(client.Perm(ctx, -2)),
		"population, 0":                          errorOf(randen.Sample(ctx, client, []int{}, 1)),
		"limit of 16 GiB":                        errorOf(client.Sample(ctx, 10, math.MaxInt)),
		"2000000 values would":                   errorOf(client.Text(ctx, "ab", 65536, 2_000_000)),
		"offset 8":                               errorOf(s.Permute(ctx, 10, 8, 3)),
		"size is 1000000":                        errorOf(s.Skip(math.MaxUint64).Bytes(ctx, 1_000_000)),
		"stddev is -1":                           errorOf(client.Normal(ctx, 0, -1, 1<<30)),
		"weights[1] is":                          errorOf(client.WeightedChoices(ctx, []float64{1, math.NaN()}, 0)),
		"no letters":                             errorOf(client.Symbols(ctx, nil, 8, 1)),
		"symbols[1] is not":                      errorOf(client.Symbols(ctx, []string{"a", "\xff"}, 8, 1)),
		"length is 4294967297":                   errorOf(client.Text(ctx, "ab", 1<<32+1, 1)),
		"units[0] is not UTF-8":                  errorOf(s.Assign(ctx, arms, "\xff")),
		"from position 60494: units[0] is empty": errorOf(s.Assign(ctx, arms, append(slices.Repeat([]string{"u"}, 60494), "")...)),
		"mean":                                   errorOf(randen.Numbers[int64](ctx, s, &pb.GetNumbersRequest_Poisson{}, 2, randen.Each("mean", []float64{1, -1}))),
		"<nil> is no distribution":               errorOf(randen.Numbers[int64](ctx, s, nil, 1)),
		"ShuffleRequest is no distribution":      errorOf(randen.Numbers[int64](ctx, s, &pb.ShuffleRequest{}, 1)),
		"Normal gives no int64":                  errorOf(randen.Numbers[int64](ctx, s, &pb.GetNumbersRequest_Normal{}, 1)),
		"Integer gives no float64":               errorOf(randen.Numbers[float64](ctx, s, &pb.GetNumbersRequest_Integer{Max: new(int64(6))}, 1)),
		"has 1 entries, but the count is 2":      errorOf(randen.Numbers[float64](ctx, s, &pb.GetNumbersRequest_Normal{}, 2, randen.Each("mean", []float64{1}))),
		"1 weights for 2":                        errorOf(randen.WeightedSample(ctx, s, []int{1, 2}, []float64{1}, 1)),
		"length is 65537":                        errorOf(client.Text(ctx, "ab", 65537, 1)),
		"alphabet is not":                        errorOf(client.Text(ctx, "a\xff", 1, 1)),
		"units[1] is empty":                      errorOf(s.Assign(ctx, arms, "u", "")),
		"session.draw is 1":                      errorOf(s.At(1).Assign(ctx, arms, "u")),
		"can't follow Skip":                      randen.Shuffle(ctx, s.Skip(1), []int{1, 2}),
	} {
		wantError(t, err, randen.ErrInvalid, cause)
	}
}
