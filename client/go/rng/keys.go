package rng

import (
	"context"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	pb "github.com/randend/randend/client/go/randenv1"
)

const (
	seedLetters    = 32
	longestAttempt = 5 * time.Second
)

// keyBatch has the seeds and keys of some Rngs, back to back.
type keyBatch struct {
	askedAt      time.Time
	keyID, seeds string
	keys         []byte
}

// age is the greater of what two clocks say. The steady one stops while the machine sleeps, and the
// other can be set back.
func (b *keyBatch) age(now time.Time) time.Duration {
	return max(now.Sub(b.askedAt), time.Duration(now.UnixNano()-b.askedAt.UnixNano()))
}

// fetcher asks a daemon for the keys of Rngs, and checks its replies.
type fetcher struct {
	stub   pb.RandomServiceClient
	hadKey bool
	// The messages are used again, as making them would take longer than sending them.
	draws []*pb.BatchRequest_Draw
	// This is the trailer of the last call.
	trailer metadata.MD
}

// pushback returns how long the daemon last asked us to stay away.
func (f *fetcher) pushback() time.Duration {
	millis, _ := strconv.ParseUint(strings.Join(f.trailer.Get("grpc-retry-pushback-ms"), ""), 10, 32)
	return time.Duration(millis) * time.Millisecond
}

// fetch opens a session for each batch, and so takes up the daemon's current key.
func (f *fetcher) fetch(ctx context.Context, count int) (*keyBatch, error) {
	ctx, cancel := context.WithTimeout(ctx, longestAttempt)
	defer cancel()
	batch := &keyBatch{askedAt: time.Now(), keys: make([]byte, 0, count*keyBytes)}
	f.trailer = nil
	opened, err := f.stub.OpenSession(ctx, &pb.OpenSessionRequest{}, grpc.Trailer(&f.trailer))
	if err != nil {
		return nil, err
	}
	if batch.keyID = opened.GetSession().GetKeyId(); f.hadKey && batch.keyID == "" {
		return nil, status.Error(codes.FailedPrecondition,
			"the daemon had a key and now has none, so new records would not be safe to log")
	}
	if batch.seeds, err = callForText("rng_seeds", opened.GetSession().GetSeed(), uint64(count)); err != nil {
		return nil, err
	}
	reply, err := f.stub.Batch(ctx, f.request(batch, count), grpc.Trailer(&f.trailer))
	if err != nil {
		return nil, err
	}
	if err := batch.takeKeys(reply.Results, count); err != nil {
		clear(batch.keys)
		return nil, err
	}
	f.hadKey = batch.keyID != ""
	return batch, nil
}

func (f *fetcher) request(batch *keyBatch, count int) *pb.BatchRequest {
	for len(f.draws) < count {
		session := &pb.Session{Root: &pb.Session_Seed{}, Path: []string{keyChild}}
		f.draws = append(f.draws, &pb.BatchRequest_Draw{Request: &pb.BatchRequest_Draw_GetBytes{
			GetBytes: &pb.GetBytesRequest{Session: session, Size: new(uint64(keyBytes))},
		}})
	}
	for i, draw := range f.draws[:count] {
		session := draw.GetGetBytes().Session
		session.KeyId = batch.keyID
		session.Root.(*pb.Session_Seed).Seed = batch.seeds[i*seedLetters:][:seedLetters]
	}
	return &pb.BatchRequest{Draws: f.draws[:count]}
}

// takeKeys moves the keys out of a reply, which it wipes even if one is wrong.
func (b *keyBatch) takeKeys(results []*pb.BatchResponse_Result, count int) (err error) {
	// A request whose session was lost on the way still succeeds, in another mode.
	mode := pb.Mode_MODE_KEYED
	if b.keyID == "" {
		mode = pb.Mode_MODE_SEEDED
	}
	if len(results) != count {
		err = status.Errorf(codes.DataLoss, "the reply has %d results, not %d", len(results), count)
	}
	for _, result := range results {
		key := result.GetGetBytes().GetData()
		switch refusal := result.GetError(); {
		case err != nil:
		case refusal != nil:
			err = status.Error(codes.Code(refusal.Code), refusal.Message)
		case result.GetGetBytes().GetMode() != mode || len(key) != keyBytes:
			err = status.Errorf(codes.DataLoss, "the reply is not %d bytes in %v", keyBytes, mode)
		default:
			b.keys = append(b.keys, key...)
		}
		clear(key)
	}
	return err
}
