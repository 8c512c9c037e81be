package randen

import (
	"cmp"
	"context"
	"unsafe"

	pb "github.com/randend/randend/client/go/randenv1"
)

// Result is one draw of a [Batch].
type Result[T any] struct {
	job
	values []T
}

// Get returns the draw's values or its error, once the batch has run.
func (r *Result[T]) Get() ([]T, error) {
	if r.err != nil {
		return nil, r.err
	}
	return r.values, nil
}

// Token returns the token of the draw's session, or "" if it is fresh.
func (r *Result[T]) Token() string { return Session{r.from}.Token() }

// alone is a nil batch. A draw that is added to it is queued nowhere: the caller runs it at once.
var alone *Batch

func (r *Result[T]) run(ctx context.Context) ([]T, error) {
	if r.err == errNotRun {
		r.err = r.finish(ctx)
	}
	return r.Get()
}

// add checks a job, gives it a place for its values, and queues it unless the batch is `alone`.
func add[T any](b *Batch, from Drawer, j job, decode decoder[T]) *Result[T] {
	r := &Result[T]{job: j}
	r.from = from.take()
	r.valueBytes += int(unsafe.Sizeof(*new(T)))
	r.err = cmp.Or(r.from.check(), r.err, checkCount(r.count, r.valueBytes), errNotRun)
	r.store = func(from reply) (err error) {
		numbers, _ := from.(*pb.GetNumbersResponse)
		dimension := max(1, int(numbers.GetDimension()))
		// Memory is spent only once the daemon has found nothing wrong with the request.
		if r.values == nil {
			if err := checkCount(r.count, r.valueBytes*dimension); err != nil {
				return err
			}
			r.values = make([]T, 0, r.count*dimension)
		}
		r.values, err = decode(r.values[:r.done*dimension], from)
		r.done = len(r.values) / dimension
		return err
	}
	if b != alone {
		b.queue(&r.job)
	}
	return r
}

func checkCount(count, valueBytes int) error {
	if count < 0 {
		return invalid("the count is %d; it must not be negative", count)
	}
	if int64(count) > 16<<30/int64(valueBytes) {
		return invalid("%d values would take more than the limit of 16 GiB; draw slices with Skip, "+
			"or read bytes from a Reader", count)
	}
	return nil
}
