package randen

import (
	"google.golang.org/protobuf/proto"

	pb "github.com/randend/randend/client/go/randenv1"
)

const (
	withReplacement    = true
	withoutReplacement = false
)

func planIndices[T int | uint64](population uint64, count int, replace bool,
	request func(session *pb.Session, offset, count uint64) proto.Message) *plan[T] {
	return &plan[T]{
		count: count, itemBytes: indexBytes(population), distinct: !replace, population: population,
		request: request, decode: decodeIndices[T](population),
	}
}

func planShuffle[T int | uint64](size uint64, count int) *plan[T] {
	return planIndices[T](size, count, withoutReplacement,
		func(session *pb.Session, offset, count uint64) proto.Message {
			return &pb.ShuffleRequest{
				Session: session, Offset: offset, Count: &count, Packed: true, Size: &size,
			}
		})
}

// planPerm asks for all of an order but the positions that were skipped.
func planPerm(n int, skipped uint64) *plan[int] {
	if n < 0 {
		return &plan[int]{err: invalid("the size is %d; it must not be negative", n)}
	}
	return planShuffle[int](uint64(n), n-int(min(skipped, uint64(n))))
}

func planPermute(size uint64, count int) *plan[uint64] {
	return planIndices[uint64](size, count, withoutReplacement,
		func(session *pb.Session, offset, count uint64) proto.Message {
			return &pb.PermuteRequest{
				Session: session, Offset: offset, Count: &count, Packed: true, Size: &size,
			}
		})
}

func planSample(population uint64, count int, replace bool) *plan[uint64] {
	return planIndices[uint64](population, count, replace,
		func(session *pb.Session, offset, count uint64) proto.Message {
			return &pb.SampleRequest{
				Session: session, Offset: offset, Count: &count, Packed: true,
				Population: &population, WithReplacement: replace,
			}
		})
}

func planWeighted(weights []float64, count int, replace bool) *plan[int] {
	if len(weights) > maxItems {
		return &plan[int]{err: invalid("there are %d weights; the limit is %d", len(weights), maxItems)}
	}
	return planIndices[int](uint64(len(weights)), count, replace,
		func(session *pb.Session, offset, count uint64) proto.Message {
			return &pb.SampleRequest{
				Session: session, Offset: offset, Count: &count, Packed: true,
				Weights: weights, WithReplacement: replace,
			}
		})
}
