package randen

import (
	"cmp"
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	pb "github.com/randend/randend/client/go/randenv1"
)

// Units and columns are sent in slices that every daemon takes. Larger ones would be no faster.
const sliceBytes, leastEntryBytes = safeRequestBytes * 3 / 4, 12

// job is one draw in progress, whatever the type of its values.
type job struct {
	from    drawer
	request proto.Message
	// The inputs that have an entry for each value, and so may be sent in slices.
	units        []string
	integerUnits []int64
	each         []Column
	// Whether it draws numbers for units, which stand in place of a count and an offset.
	perUnit bool
	// How many values are wanted, how many have come, and the memory that one takes.
	count, done, valueBytes int
	// store puts a reply's values after the first `done`, and counts them.
	store func(reply) error
	err   error
}

// sliceEnd returns the position at which the next request ends.
func (j *job) sliceEnd() int {
	numberBytes := leastEntryBytes * (len(j.each) + min(len(j.integerUnits), 1))
	if numberBytes > 0 && len(j.units) == 0 {
		return min(j.count, j.done+max(1, sliceBytes/numberBytes))
	}
	room := sliceBytes
	for i := j.done; i < len(j.units); i++ {
		if room -= numberBytes + leastEntryBytes + len(j.units[i]); room < 0 {
			return max(i, j.done+1)
		}
	}
	return j.count
}

// ask sets the request to the values from `done` up to `end`. It returns the request as Batch and
// StreamDraw take it, and a nil pointer of its reply's type.
func (j *job) ask(end int) (*pb.BatchRequest_Draw, reply) {
	session, offset := j.from.position(uint64(j.done))
	count, draw := new(uint64(end-j.done)), new(pb.BatchRequest_Draw)
	var none reply
	switch r := j.request.(type) {
	case *pb.GetBytesRequest:
		r.Session, r.Offset, r.Size = session, offset, count
		draw.Request, none = &pb.BatchRequest_Draw_GetBytes{GetBytes: r}, (*pb.GetBytesResponse)(nil)
	case *pb.GetTokensRequest:
		r.Session, r.Offset, r.Count = session, offset, count
		draw.Request, none = &pb.BatchRequest_Draw_GetTokens{GetTokens: r}, (*pb.GetTokensResponse)(nil)
	case *pb.ShuffleRequest:
		r.Session, r.Offset, r.Count, r.Packed = session, offset, count, true
		draw.Request, none = &pb.BatchRequest_Draw_Shuffle{Shuffle: r}, (*pb.ShuffleResponse)(nil)
	case *pb.SampleRequest:
		r.Session, r.Offset, r.Count, r.Packed = session, offset, count, true
		draw.Request, none = &pb.BatchRequest_Draw_Sample{Sample: r}, (*pb.SampleResponse)(nil)
	case *pb.PermuteRequest:
		r.Session, r.Offset, r.Count, r.Packed = session, offset, count, true
		draw.Request, none = &pb.BatchRequest_Draw_Permute{Permute: r}, (*pb.PermuteResponse)(nil)
	case *pb.GetNumbersRequest:
		r.Session, r.Offset, r.Count, r.Packed = session, offset, count, true
		r.Each = mapped(j.each, func(c Column) *pb.GetNumbersRequest_Column { return c.slice(j.done, end) })
		if len(j.units) > 0 {
			r.Offset, r.Count, r.Units = 0, nil, j.units[j.done:end]
		} else if len(j.integerUnits) > 0 {
			r.Offset, r.Count, r.IntegerUnits = 0, nil, j.integerUnits[j.done:end]
		}
		// A broken stream may have brought the last value, and no units would ask for one more.
		if j.done == end {
			r.Count = count
		}
		draw.Request, none = &pb.BatchRequest_Draw_GetNumbers{GetNumbers: r}, (*pb.GetNumbersResponse)(nil)
	case *pb.AssignRequest:
		r.Session, r.Units, r.Packed = session, j.units[j.done:end], true
		draw.Request, none = &pb.BatchRequest_Draw_Assign{Assign: r}, (*pb.AssignResponse)(nil)
	}
	return draw, none
}

// finish makes the calls. Even a count of 0 makes one, so that the daemon checks the arguments.
func (j *job) finish(ctx context.Context) error {
	for {
		start, end := j.done, j.sliceEnd()
		_, none := j.ask(end)
		response := none.ProtoReflect().New().Interface().(reply)
		err := j.from.client.call(ctx, j.request, response)
		if tooLarge(err) {
			err = j.stream(ctx, end)
		} else if err == nil {
			err = cmp.Or(j.accept(response, nil), j.checkDone(end))
		}
		if errors.Is(err, ErrInvalid) && start > 0 {
			return invalid("counting from position %d: %s", start, err.(*Error).Message)
		} else if err != nil || end == j.count {
			return err
		}
	}
}

// stream gets the values before `end` from StreamDraw, and resumes it whenever it breaks.
func (j *job) stream(ctx context.Context, end int) error {
	client, furthest := j.from.client, j.done
	_, shuffle := j.request.(*pb.ShuffleRequest)
	sample, _ := j.request.(*pb.SampleRequest)
	return client.retry(ctx, func(ctx context.Context, trailer grpc.CallOption, progress func()) error {
		// The rest of another fresh order would repeat indices.
		if j.from.fresh && (shuffle || sample != nil && !sample.WithReplacement) {
			j.done = 0
		}
		draw, _ := j.ask(end)
		request := &pb.StreamDrawRequest{Draw: draw}
		if err := client.checkSize(ctx, request); err != nil {
			return err
		}
		pieces, err := pb.NewRandomServiceClient(client.conn).StreamDraw(ctx, request, trailer)
		for err == nil && j.done <= end {
			var piece *pb.StreamDrawResponse
			if piece, err = pieces.Recv(); err == nil {
				err = j.accept(replyIn(piece.Result))
			}
			// An order that keeps breaking at the same place makes no progress.
			if j.done > furthest {
				furthest = j.done
				progress()
			}
		}
		if err == nil || err == io.EOF {
			return j.checkDone(end)
		}
		return err
	})
}

func (j *job) accept(response reply, err error) error {
	if err != nil {
		return err
	}
	return cmp.Or(j.from.checkMode(response.GetMode()), j.store(response))
}

func (j *job) checkDone(want int) error {
	if j.done != want {
		return badReply("has %d results, not %d", j.done, want)
	}
	return nil
}
