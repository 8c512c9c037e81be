package randen

import (
	"cmp"
	"context"
	"errors"

	pb "github.com/randend/randend/client/go/randenv1"
)

// One call carries about this much, which is enough to hide its round trip. If the daemon allows
// less, the call is halved.
const (
	callDraws      = 1 << 13
	callValueBytes = 2 << 20
)

var errNotRun = invalid("the result's batch has not run")

// Batch collects draws, and makes them in one round trip, or in a few if it is large. Each gives
// what the [Drawer] method of its name would, with the arguments as they were when it was added.
// A Batch is not safe for concurrent use.
type Batch struct {
	client  *Client
	pending []*job
	// The sessions and draws in use. A repeat would read the same words, and is refused.
	taken map[identity]bool
}

// Batch returns an empty batch. All its draws go to this client's daemon.
func (c *Client) Batch() *Batch { return &Batch{client: c, taken: map[identity]bool{}} }

func (b *Batch) queue(j *job) {
	j.from.client = b.client
	switch j.request.(type) {
	case *pb.PermuteRequest, *pb.AssignRequest: // These take no draw number.
	default:
		if j.err == errNotRun && !j.from.fresh && !j.perUnit {
			if b.taken[j.from.id] {
				j.err = invalid("draw %d of the batch has the same session and draw number as an "+
					"earlier one; use a Cursor, At or Child", len(b.pending))
			}
			b.taken[j.from.id] = true
		}
	}
	b.pending = append(b.pending, j)
}

// Run makes the draws and empties the batch. It returns the error of the first draw that failed;
// the others still have their results.
func (b *Batch) Run(ctx context.Context) (first error) {
	all := b.pending
	b.pending = nil
	clear(b.taken)

	var group []*job
	var outage error
	room := callValueBytes
	for _, j := range all {
		// A draw whose arguments are wrong has its error already.
		if j.err != errNotRun || outage != nil {
			continue
		}
		size := j.count * j.valueBytes
		if j.sliceEnd() < j.count {
			size = callValueBytes + 1
		}
		if size > room || len(group) == callDraws {
			outage, group, room = b.send(ctx, group), nil, callValueBytes
		}
		group, room = append(group, j), room-size
	}
	if outage == nil {
		outage = b.send(ctx, group)
	}
	for _, j := range all {
		if j.err == errNotRun {
			j.err = outage
		}
		first = cmp.Or(first, j.err)
	}
	return first
}

// send makes the jobs' draws, and gives each job its own error. It returns an error only if the
// rest of the batch would fail too, as when time has run out.
func (b *Batch) send(ctx context.Context, jobs []*job) error {
	if len(jobs) <= 1 {
		return finishAll(ctx, jobs)
	}
	draws := mapped(jobs, func(j *job) *pb.BatchRequest_Draw {
		draw, _ := j.ask(j.count)
		return draw
	})
	var response pb.BatchResponse
	err := b.client.call(ctx, &pb.BatchRequest{Draws: draws}, &response)
	if tooLarge(err) {
		if err := b.send(ctx, jobs[:len(jobs)/2]); err != nil {
			return err
		}
		return b.send(ctx, jobs[len(jobs)/2:])
	} else if err != nil {
		return err
	} else if len(response.Results) != len(jobs) {
		return badReply("has %d results, not %d", len(response.Results), len(jobs))
	}
	var large []*job
	for i, j := range jobs {
		if err := j.accept(replyIn(response.Results[i])); tooLarge(err) {
			large = append(large, j)
		} else {
			j.err = cmp.Or(err, j.checkDone(j.count))
		}
	}
	return finishAll(ctx, large)
}

func finishAll(ctx context.Context, jobs []*job) error {
	for _, j := range jobs {
		// An error wraps another only if the context or the timeout ended the call.
		if j.err = j.finish(ctx); errors.Unwrap(j.err) != nil {
			return j.err
		}
	}
	return nil
}
