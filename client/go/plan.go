package randen

import (
	"context"
	"math"

	"google.golang.org/protobuf/proto"

	pb "github.com/randend/randend/client/go/randenv1"
)

// The daemon's limits on one call.
const (
	maxRequestBytes = 8 << 20
	// What is left of 4 MiB after a reply's framing.
	maxReplyBytes = 4_194_000
	maxItems      = 1_000_000
	maxWork       = 50_000_000
)

// reply is the reply of any drawing RPC.
type reply interface {
	proto.Message
	GetMode() pb.Mode
}

// plan says how to ask for count results of type T, in one call, in slices or in a batch.
type plan[T any] struct {
	// What is wrong with the arguments, if the daemon can't be left to say it.
	err   error
	count int
	// Bytes of one result in a reply, at most.
	itemBytes int
	// How many results fit in the call that follows `done` of them. Nil if itemBytes decides.
	fit func(done int) int
	// If distinct, the results are different things out of `population`, so slices must agree.
	distinct   bool
	population uint64
	request    func(session *pb.Session, offset, count uint64) proto.Message
	decode     func(from reply, into []T) error
}

// sliceSize returns how many results to ask for next.
func (p *plan[T]) sliceSize(done int) int {
	if p.fit != nil {
		return min(p.count-done, p.fit(done))
	}
	return min(p.count-done, maxItems, max(1, maxReplyBytes/p.itemBytes))
}

// check refuses what no single slice would show to be wrong, before any memory is spent on it.
func (p *plan[T]) check(d drawer) error {
	end := uint64(math.MaxUint64)
	if p.distinct {
		end = p.population
	}
	switch {
	case p.err != nil:
		return p.err
	case p.count < 0:
		return invalid("the count is %d; it must not be negative", p.count)
	case d.offset == 0 && uint64(p.count) > end:
		return invalid("the count is %d, but there are only %d to draw from", p.count, end)
	case d.offset > end || uint64(p.count) > end-d.offset:
		return invalid("offset %d plus count %d is more than %d", d.offset, p.count, end)
	}
	return nil
}

func (p *plan[T]) run(ctx context.Context, d drawer) ([]T, error) {
	if err := p.check(d); err != nil {
		return nil, err
	}
	if d.fresh && p.distinct && p.sliceSize(0) < p.count {
		// Fresh slices would repeat each other's indices. Nobody else learns this session.
		private, err := d.client.OpenSession(ctx)
		if err != nil {
			return nil, err
		}
		d = private.drawer
	}
	session, err := d.session()
	if err != nil {
		return nil, err
	}
	var results []T
	// Even a count of 0 makes a call, so that the daemon checks the arguments and the key.
	for done := 0; results == nil || done < p.count; {
		size := p.sliceSize(done)
		request := p.request(session, d.position(uint64(done)), uint64(size))
		method, response := route(request)
		if err := d.client.call(ctx, method, request, response); err != nil {
			return nil, err
		}
		if results == nil {
			results = make([]T, p.count)
		}
		if err := p.accept(d, response, results[done:][:size]); err != nil {
			return nil, err
		}
		done += size
	}
	return results, nil
}

func (p *plan[T]) accept(d drawer, response reply, into []T) error {
	if err := d.checkMode(response.GetMode()); err != nil {
		return err
	}
	return p.decode(response, into)
}

// position returns a request's offset field. Fresh results take none: more of them is another call.
func (d drawer) position(done uint64) uint64 {
	if d.fresh {
		return 0
	}
	return d.offset + done
}
