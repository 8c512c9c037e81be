package randen_test

import (
	"slices"
	"strconv"
	"testing"

	randen "github.com/randend/randend/client/go"
	pb "github.com/randend/randend/client/go/randenv1"
)

func TestManyIDsAreSentInSlices(t *testing.T) {
	s, normal := client.Session("p"), &pb.GetNumbersRequest_Normal{}
	ids := make([]int, 150_000)
	for i := range ids {
		ids[i] = i
	}
	whole := must(randen.NumbersPer[float64](ctx, s, normal, ids, randen.Each("mean", ids)))
	slices.Reverse(ids)
	batch := client.Batch()
	texts := randen.BatchNumbersPer[float64](batch, s, normal, mapped(ids, strconv.Itoa), randen.Each("mean", ids))
	none := randen.BatchNumbersPer[float64](batch, s, normal, []string{})
	must(0, batch.Run(ctx))
	slices.Reverse(whole)
	if !slices.Equal(must(texts.Get()), whole) || len(must(none.Get())) != 0 {
		t.Error("a value depends on more than its id and its parameters")
	}
}
