package randen_test

import (
	"io"
	"reflect"
	"testing"

	randen "github.com/randend/randend/client/go"
	pb "github.com/randend/randend/client/go/randenv1"
)

func TestCodeThatRollsTwiceOnACursorGetsFewDoubles(t *testing.T) {
	isDouble := func(dice randen.Drawer) bool {
		return must(dice.Ints(ctx, 1, 6, 1))[0] == must(dice.Ints(ctx, 1, 6, 1))[0]
	}
	doubles, cursor := 0, client.Session("p").Cursor()
	for range 200 {
		if isDouble(cursor) {
			doubles++
		}
	}
	if doubles < 15 || doubles > 55 {
		t.Errorf("%d doubles in 200", doubles)
	}
}

func TestEachCallOfACursorTakesOneDraw(t *testing.T) {
	weights := []float64{1, 2, 3}
	calls := map[string]func(randen.Drawer) any{
		"few bytes":  func(d randen.Drawer) any { return must(d.Bytes(ctx, 8)) },
		"many bytes": func(d randen.Drawer) any { return must(d.Bytes(ctx, 2<<20)) },
		"Perm":       func(d randen.Drawer) any { return must(d.Perm(ctx, 20)) },
		"UUIDs":      func(d randen.Drawer) any { return must(d.UUIDs(ctx, 1)) },
		"Reader": func(d randen.Drawer) any {
			reader := d.Reader(ctx)
			defer reader.Close()
			return must(io.ReadAll(io.LimitReader(reader, 100_000)))
		},
		"Source": func(d randen.Drawer) any {
			source := d.Source(ctx)
			defer source.Close()
			return source.Uint64()
		},
		"Shuffle": func(d randen.Drawer) any {
			items := []int{1, 2, 3, 4, 5, 6, 7, 8}
			return must(items, randen.Shuffle(ctx, d, items))
		},
		"WeightedChoices": func(d randen.Drawer) any {
			return must(randen.WeightedChoices(ctx, d, weights, weights, 30))
		},
		"Numbers": func(d randen.Drawer) any {
			return must(randen.Numbers[float64](ctx, d, &pb.GetNumbersRequest_Normal{}, 2))
		},
		"Batch": func(d randen.Drawer) any {
			batch := client.Batch()
			order := batch.Perm(d, 20)
			_ = batch.Run(ctx)
			return []any{must(order.Get()), order.Token()}
		},
	}
	session := client.Session("p").At(7)
	for name, call := range calls {
		cursor := session.Cursor()
		if !reflect.DeepEqual(call(cursor), call(session)) || cursor.Peek() != session.At(8) {
			t.Errorf("%s differs from the session's, or left the cursor at %v", name, cursor.Peek())
		}
	}
}
