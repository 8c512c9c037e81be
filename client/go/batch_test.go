package randen_test

import (
	"context"
	"slices"
	"testing"

	randen "github.com/randend/randend/client/go"
)

func TestBatchIsSplitByItsNumberOfDraws(t *testing.T) {
	calls := 0
	counted := intercepted(t, func(_, _ any, send func() error) error { calls++; return send() })
	cursor, batch := client.Session("p").Cursor(), counted.Batch()
	results := make([]*randen.Result[byte], 10_005)
	for i := range results {
		results[i] = batch.Bytes(cursor.Next(), 8)
	}
	must(0, batch.Run(ctx))
	must(0, batch.Run(ctx))
	if calls != 2 {
		t.Errorf("it took %d calls", calls)
	}
	for _, i := range []int{0, 9999, 10_000, 10_004} {
		replay := must(client.ParseToken(results[i].Token()))
		if replay.Draw() != uint64(i) || !slices.Equal(must(results[i].Get()), must(replay.Bytes(ctx, 8))) {
			t.Errorf("draw %d differs from a single call", i)
		}
	}
}

func TestBatchIsSplitByReplySizeAndByWork(t *testing.T) {
	cursor, batch := client.Session("p").Cursor(), client.Batch()
	var results []*randen.Result[byte]
	for _, size := range []int{3 << 20, 1, 3 << 20, 5 << 20} {
		results = append(results, batch.Bytes(cursor.Next(), size))
	}
	// Each costs the daemon a million steps, and together they pass its limit.
	var last *randen.Result[uint64]
	for range 4 {
		last = batch.Sample(cursor.Next().Skip(999_999), 2_000_000, 1)
	}
	must(0, batch.Run(ctx))
	for i, result := range results {
		got := must(result.Get())
		if !slices.Equal(got, must(client.Session("p").At(uint64(i)).Bytes(ctx, len(got)))) {
			t.Errorf("draw %d differs from a single call", i)
		}
	}
	want := must(client.Session("p").At(7).Skip(999_999).Sample(ctx, 2_000_000, 1))
	if got := must(last.Get()); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestABadDrawSparesTheRestOfItsBatch(t *testing.T) {
	session, batch := client.Session("p"), client.Batch()
	good := batch.Perm(session, 52)
	noKey := batch.Bytes(client.KeyedSession("p", "0000000000000000"), 1)
	repeated := batch.UUIDs(session, 1)
	negative := batch.UUIDs(client, -1)
	fresh := batch.UUIDs(client, 1)
	shards := []*randen.Result[uint64]{batch.Permute(session, 4, 0, 2), batch.Permute(session, 4, 2, 2)}
	wantError(t, errorOf(good.Get()), randen.ErrInvalid, "has not run")

	wantError(t, batch.Run(ctx), randen.ErrUnknownKey, "0000000000000000")
	wantError(t, errorOf(noKey.Get()), randen.ErrUnknownKey, "0000000000000000")
	wantError(t, errorOf(repeated.Get()), randen.ErrInvalid, "draw 2 of the batch has the same session")
	wantError(t, errorOf(negative.Get()), randen.ErrInvalid, "count is -1")
	if !slices.Equal(must(good.Get()), must(session.Perm(ctx, 52))) ||
		!slices.Equal(append(must(shards[0].Get()), must(shards[1].Get())...), must(session.Permute(ctx, 4, 0, 4))) ||
		len(must(fresh.Get())) != 1 || fresh.Token() != "" {
		t.Error("a good draw went wrong")
	}
}

func TestEveryDrawOfACancelledBatchSaysSo(t *testing.T) {
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	batch := client.Batch()
	results := []*randen.Result[byte]{batch.Bytes(client, 1), batch.Bytes(client, 1), batch.Bytes(client, 5<<20)}
	wantError(t, batch.Run(cancelled), context.Canceled, "canceled")
	for _, result := range results {
		wantError(t, errorOf(result.Get()), context.Canceled, "canceled")
	}
}
