package randen

import (
	"context"

	pb "github.com/randend/randend/client/go/randenv1"
)

// Result is one draw of a [Batch].
type Result[T any] struct {
	from   drawer
	plan   *plan[T]
	values []T
	err    error
}

// Get returns the draw's values or its error, once the batch has run.
func (r *Result[T]) Get() ([]T, error) { return r.values, r.err }

// Token returns the token of the draw's session, or "" if it is fresh.
func (r *Result[T]) Token() string { return Session{r.from}.Token() }

// pendingDraw is a Result of any type.
type pendingDraw interface {
	// replyBytes is above maxReplyBytes if the draw needs slices.
	replyBytes() int
	request() *pb.BatchRequest_Draw
	accept(*pb.BatchResponse_Result)
	runAlone(context.Context, *Client)
	fail(error)
	failure() error
}

func (r *Result[T]) replyBytes() int {
	if r.plan.sliceSize(0) < r.plan.count {
		return maxReplyBytes + 1
	}
	return max(r.plan.count*r.plan.itemBytes+resultFramingBytes, minResultBytes)
}

func (r *Result[T]) request() *pb.BatchRequest_Draw {
	var session *pb.Session
	if !r.from.fresh {
		session = r.from.id.proto()
	}
	return toDraw(r.plan.request(session, r.from.offset, uint64(r.plan.count)))
}

func (r *Result[T]) accept(result *pb.BatchResponse_Result) {
	var response reply
	if response, r.err = fromResult(result); r.err != nil {
		return
	}
	values := make([]T, r.plan.count)
	if r.err = r.plan.accept(r.from, response, values); r.err == nil {
		r.values = values
	}
}

func (r *Result[T]) runAlone(ctx context.Context, client *Client) {
	r.from.client = client
	r.values, r.err = r.plan.run(ctx, r.from)
}

func (r *Result[T]) fail(err error) { r.err = err }
func (r *Result[T]) failure() error { return r.err }
