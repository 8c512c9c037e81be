package randen

import (
	"context"
	"errors"

	pb "github.com/randend/randend/client/go/randenv1"
)

const (
	maxBatchDraws = 10_000
	// The daemon budgets each result with its framing, and at no less than the longest error.
	resultFramingBytes = 32
	minResultBytes     = 320
)

var errNotRun = invalid("the result's batch has not run")

// Batch collects draws, and makes them in as few round trips as the daemon's limits allow. Each
// gives what the [Drawer] method of its name would. Leave the slices that you pass unchanged
// until Run returns. A Batch is not safe for concurrent use.
type Batch struct {
	client  *Client
	pending []pendingDraw
	// The same draw twice would read the same words, which is nearly always a mistake.
	taken map[identity]bool
}

// Batch returns an empty batch. All its draws go to this client's daemon.
func (c *Client) Batch() *Batch { return &Batch{client: c, taken: map[identity]bool{}} }

// Run makes the draws and empties the batch. It returns the error of the first draw that failed;
// the others still have their results.
func (b *Batch) Run(ctx context.Context) error {
	all := b.pending
	b.pending = nil
	clear(b.taken)

	// A draw whose arguments are wrong has its error already.
	var draws []pendingDraw
	for _, draw := range all {
		if draw.failure() == errNotRun {
			draws = append(draws, draw)
		}
	}
	var outage error
	for len(draws) > 0 && outage == nil {
		n := drawsThatFit(draws)
		outage, draws = b.send(ctx, draws[:n]), draws[n:]
	}
	var first error
	for _, draw := range all {
		if draw.failure() == errNotRun {
			draw.fail(outage)
		}
		if first == nil {
			first = draw.failure()
		}
	}
	return first
}

func drawsThatFit(draws []pendingDraw) int {
	draws = draws[:min(len(draws), maxBatchDraws)]
	bytesLeft := maxReplyBytes
	for i, draw := range draws {
		if bytesLeft -= draw.replyBytes(); bytesLeft < 0 {
			return max(i, 1)
		}
	}
	return len(draws)
}

// send returns an error if it is of no use to go on.
func (b *Batch) send(ctx context.Context, draws []pendingDraw) error {
	if len(draws) == 1 {
		draws[0].runAlone(ctx, b.client)
		err := draws[0].failure()
		if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
			return err
		}
		return nil
	}
	request := &pb.BatchRequest{Draws: make([]*pb.BatchRequest_Draw, len(draws))}
	for i, draw := range draws {
		request.Draws[i] = draw.request()
	}
	var response pb.BatchResponse
	err := b.client.call(ctx, pb.RandomService_Batch_FullMethodName, request, &response)
	if errors.Is(err, ErrInvalid) {
		// Together they pass the limit on work or on a request's size.
		if err := b.send(ctx, draws[:len(draws)/2]); err != nil {
			return err
		}
		return b.send(ctx, draws[len(draws)/2:])
	}
	if err != nil {
		return err
	}
	if len(response.Results) != len(draws) {
		return badReply("has %d results, not %d", len(response.Results), len(draws))
	}
	for i, draw := range draws {
		draw.accept(response.Results[i])
	}
	return nil
}

// add queues a draw that takes a draw number of its own.
func add[T any](b *Batch, from Drawer, p *plan[T]) *Result[T] {
	result := queue(b, from.origin(), p)
	if d := result.from; !d.fresh && result.err == errNotRun {
		if b.taken[d.id] {
			result.err = invalid("draw %d of the batch has the same session and draw number as an "+
				"earlier one; use a Cursor, At or Child", len(b.pending)-1)
		}
		b.taken[d.id] = true
	}
	return result
}

func queue[T any](b *Batch, from drawer, p *plan[T]) *Result[T] {
	result := &Result[T]{from: from, plan: p, err: p.check(from)}
	if result.err == nil && !from.fresh {
		result.err = from.id.check()
	}
	if result.err == nil {
		result.err = errNotRun
	}
	b.pending = append(b.pending, result)
	return result
}
