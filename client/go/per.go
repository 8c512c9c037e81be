package randen

import (
	"context"

	"google.golang.org/protobuf/proto"
)

// ID is a unit's id. An integer stands for its decimal text.
type ID interface{ string | int | int64 }

// NumbersPer is [Numbers] with a value for each id, which depends only on the session, the id and
// its entries of `each`. The session must be at draw 0.
func NumbersPer[T Number, U ID](ctx context.Context, session Session, distribution proto.Message,
	ids []U, each ...Column) ([]T, error) {
	return numbers[T](alone, session, distribution, jobPer(alone, ids), each).run(ctx)
}

// BatchNumbersPer adds a [NumbersPer] to the batch.
func BatchNumbersPer[T Number, U ID](b *Batch, session Session, distribution proto.Message,
	ids []U, each ...Column) *Result[T] {
	return numbers[T](b, session, proto.Clone(distribution), jobPer(b, ids), each)
}

func jobPer[U ID](b *Batch, ids []U) job {
	j := job{count: len(ids), perUnit: true}
	switch ids := any(ids).(type) {
	case []string:
		j.units, j.err = kept(b, ids), checkUTF8("units", ids)
	case []int64:
		j.integerUnits = kept(b, ids)
	case []int:
		j.integerUnits = mapped(ids, func(id int) int64 { return int64(id) })
	}
	return j
}
