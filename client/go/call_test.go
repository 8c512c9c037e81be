package randen_test

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/status"

	randen "github.com/randend/randend/client/go"
	pb "github.com/randend/randend/client/go/randenv1"
)

func TestRefusalsAreNotRetried(t *testing.T) {
	calls := 0
	counted := intercepted(t, func(_, _ any, send func() error) error { calls++; return send() })
	items := []int{1, 2, 3, 4, 5}
	err := randen.Shuffle(ctx, counted.KeyedSession("p", "0000000000000000"), items)
	wantError(t, err, randen.ErrUnknownKey, "0000000000000000")
	if calls != 1 || status.Code(err) != codes.FailedPrecondition || !slices.IsSorted(items) {
		t.Errorf("%d calls, code %v, items %v", calls, status.Code(err), items)
	}
}

func TestSessionPolicyIsReported(t *testing.T) {
	strict := connect(t, ownDaemon(t, "--sessions=keyed").address)
	wantError(t, errorOf(strict.Session("p").Bytes(ctx, 1)), randen.ErrDenied, "--sessions=keyed")
}

func TestTimeRunsOutOnAnAbsentDaemon(t *testing.T) {
	absent := "unix:" + filepath.Join(shared.directory, "absent")
	err := errorOf(connect(t, absent, randen.WithTimeout(time.Second)).Bytes(ctx, 1))
	wantError(t, err, randen.ErrUnavailable, "absent")
	wantError(t, err, context.DeadlineExceeded, "no such file")

	brief, cancel := context.WithTimeout(ctx, 10*time.Millisecond)
	defer cancel()
	err = errorOf(connect(t, absent, randen.WithTimeout(0)).Bytes(brief, 1))
	wantError(t, err, context.DeadlineExceeded, "deadline")
}

func TestAClosedClientFailsAtOnce(t *testing.T) {
	closed := connect(t, shared.address, randen.WithTimeout(0))
	closed.Close()
	if err := errorOf(closed.Bytes(ctx, 1)); status.Code(err) != codes.Canceled {
		t.Errorf("got %v", err)
	}
}

func TestAReplyInTheWrongModeIsAnError(t *testing.T) {
	lossy := intercepted(t, func(request, _ any, send func() error) error {
		switch request := request.(type) {
		case *pb.GetBytesRequest:
			request.Session = nil
		case *pb.ShuffleRequest:
			request.Session.KeyId = ""
		case *pb.BatchRequest:
			request.Draws[1].GetGetBytes().Session = &pb.Session{Root: &pb.Session_Seed{Seed: "p"}}
		}
		return send()
	})
	session, batch := lossy.KeyedSession("p", keyID), lossy.Batch()
	batch.Bytes(lossy, 1)
	batch.Bytes(lossy, 1)
	for i, err := range []error{
		errorOf(session.Bytes(ctx, 1)),
		errorOf(io.CopyN(io.Discard, session.Reader(ctx), 1)),
		errorOf(session.Perm(ctx, 2)),
		batch.Run(ctx),
	} {
		if status.Code(err) != codes.Internal || !strings.Contains(err.Error(), "the reply is MODE_") {
			t.Errorf("%d: got %v", i, err)
		}
	}
}

func TestAMalformedReplyIsAnError(t *testing.T) {
	for cause, data := range map[string]string{
		"1 results, not 2": "\x00\x00\x00\x00",
		"3 bytes":          "\x00\x00\x00",
		"index above 1":    "\x00\x00\x00\x00\x02\x00\x00\x00",
	} {
		broken := intercepted(t, func(_, reply any, send func() error) error {
			defer func() { reply.(*pb.ShuffleResponse).Packed.Data = []byte(data) }()
			return send()
		})
		if err := randen.Shuffle(ctx, broken, []int{1, 2}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %s", err, cause)
		}
	}
}

func TestGzipIsNamedAndNoUpgradeIsAdvised(t *testing.T) {
	zipped := grpc.WithDefaultCallOptions(grpc.UseCompressor(gzip.Name))
	err := errorOf(connect(t, shared.address, randen.WithDialOptions(zipped)).Bytes(ctx, 1))
	if err == nil || !strings.Contains(err.Error(), "gzip") || strings.Contains(err.Error(), "upgrade") {
		t.Errorf("got %v", err)
	}
}
