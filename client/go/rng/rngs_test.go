package rng

import (
	"bytes"
	"context"
	"net"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	randen "github.com/randend/randend/client/go"
	pb "github.com/randend/randend/client/go/randenv1"
)

func sourceOn(t *testing.T, client *randen.Client, options ...Option) *Rngs {
	rngs := NewRngs(client, append([]Option{WithTimeout(patience)}, options...)...)
	t.Cleanup(rngs.Close)
	return rngs
}

func TestEachRequestGetsAnRngOfItsOwnThatReplays(t *testing.T) {
	t.Parallel()
	for prefix, withKey := range map[string]bool{"randen1.keyed.": true, "randen1.seed.": false} {
		client := startDaemon(t, withKey).connect(t)
		rngs := sourceOn(t, client)
		var seen sync.Map
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() {
				for i := range 400 {
					r := must(rngs.Next(t.Context()))
					id := r.UUID()
					if _, repeated := seen.LoadOrStore(id, true); repeated || !strings.HasPrefix(r.Token(), prefix) {
						t.Errorf("%s gave %s", r.Token(), id)
					}
					if i%100 == 0 && must(Replay(must(Export(t.Context(), client, r.Record())))).UUID() != id {
						t.Error("the replay gave another value")
					}
				}
			})
		}
		group.Wait()
	}
}

func TestRequestsGoOnFromTheKeysInHandAndThenFailUntilTheDaemonIsBack(t *testing.T) {
	t.Parallel()
	d := startDaemon(t, true)
	rngs := sourceOn(t, d.connect(t))
	must(rngs.Next(t.Context()))
	d.stop()
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for range leastInStock - 1 {
		must(rngs.Next(ended))
	}
	wantError(t, errorOf(rngs.Next(ended)), context.Canceled, "no key")
	rngs.timeout = 50 * time.Millisecond
	eventually(t, "the error names the socket", func() bool {
		_, err := rngs.Next(t.Context())
		wantError(t, err, randen.ErrUnavailable, "no key")
		return strings.Contains(err.Error(), d.directory)
	})
	d.start(vectors.Key)
	rngs.timeout = patience
	must(rngs.Next(t.Context()))
}

func TestKeysExpireSoThatARotationIsFollowedAndNothingWeakerStandsIn(t *testing.T) {
	t.Parallel()
	d := startDaemon(t, true)
	client := d.connect(t)
	rngs := sourceOn(t, client, WithMaxAge(2*time.Second))
	keyID := func() string { return must(client.ParseToken(must(rngs.Next(t.Context())).Token())).KeyID() }
	first := keyID()
	d.stop()
	d.start(strings.Repeat("5a", 16) + strings.Repeat("17", 16))
	time.Sleep(2 * time.Second)
	if keyID() == first {
		t.Error("a key outlived its age")
	}
	d.stop()
	d.start("")
	time.Sleep(2 * time.Second)
	wantError(t, errorOf(rngs.Next(t.Context())), randen.ErrUnknownKey, "now has none")
}

func TestARefusalOrAWrongReplyFailsAtOnce(t *testing.T) {
	t.Parallel()
	d := startDaemon(t, true)
	for cause, change := range map[string]func(*pb.BatchResponse) error{
		"who are you": func(*pb.BatchResponse) error { return status.Error(codes.PermissionDenied, "who are you") },
		"255 results": func(r *pb.BatchResponse) error { r.Results = r.Results[1:]; return nil },
		"MODE_KEYED":  func(r *pb.BatchResponse) error { r.Results[9].GetGetBytes().Mode = pb.Mode_MODE_FRESH; return nil },
		"32 bytes":    func(r *pb.BatchResponse) error { r.Results[9].GetGetBytes().Data = nil; return nil },
	} {
		rngs := sourceOn(t, d.connect(t, afterEachCall(func(reply any) error {
			if batch, is := reply.(*pb.BatchResponse); is {
				return change(batch)
			}
			return nil
		})), WithTimeout(time.Hour))
		wantError(t, errorOf(rngs.Next(t.Context())), nil, cause)
	}
	closed := d.connect(t)
	closed.Close()
	wantError(t, errorOf(sourceOn(t, closed, WithTimeout(time.Hour)).Next(t.Context())), nil, "closing")
}

func TestKeysComeOverMutualTLSOnlyIfBothEndsAreKnown(t *testing.T) {
	t.Parallel()
	serverCert, serverKey := selfSigned(t)
	callerCert, callerKey := selfSigned(t)
	strangerCert, strangerKey := selfSigned(t)
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	address := listener.Addr().String()
	listener.Close()
	d := startDaemon(t, true)
	d.stop()
	d.start(vectors.Key, "--listen="+address,
		"--tls_cert="+serverCert, "--tls_key="+serverKey, "--tls_client_ca="+callerCert)
	connect := func(authority, cert, key string) *randen.Client {
		client := must(randen.NewClient(address, randen.WithTLS(must(randen.LoadTLS(authority, cert, key)))))
		t.Cleanup(func() { client.Close() })
		return client
	}

	client := connect(serverCert, callerCert, callerKey)
	r := must(sourceOn(t, client).Next(t.Context()))
	if r.UUID() != must(Replay(must(Export(t.Context(), client, r.Record())))).UUID() {
		t.Error("the replay gave another value")
	}
	for cause, wrong := range map[string]*randen.Client{
		"unknown authority": connect(strangerCert, callerCert, callerKey),
		"connection":        connect(serverCert, strangerCert, strangerKey),
	} {
		rngs := sourceOn(t, wrong, WithTimeout(50*time.Millisecond))
		eventually(t, "the error mentions "+cause, func() bool {
			_, err := rngs.Next(t.Context())
			wantError(t, err, randen.ErrUnavailable, "no key")
			return strings.Contains(err.Error(), cause)
		})
	}
}

// busy is a daemon that refuses every call, and asks for an hour's peace.
type busy struct {
	pb.UnimplementedRandomServiceServer
	calls atomic.Int32
}

func (b *busy) OpenSession(ctx context.Context, _ *pb.OpenSessionRequest) (*pb.OpenSessionResponse, error) {
	b.calls.Add(1)
	grpc.SetTrailer(ctx, metadata.Pairs("grpc-retry-pushback-ms", "3600000"))
	return nil, status.Error(codes.ResourceExhausted, "the quota is spent")
}

func TestAPushbackHoldsUpFetchesButNotExpiryOrClose(t *testing.T) {
	t.Parallel()
	listener, server, daemon := must(net.Listen("tcp", "127.0.0.1:0")), grpc.NewServer(), new(busy)
	pb.RegisterRandomServiceServer(server, daemon)
	go server.Serve(listener)
	defer server.Stop()
	client := must(randen.NewClient(listener.Addr().String()))
	defer client.Close()
	rngs := sourceOn(t, client, WithTimeout(300*time.Millisecond), WithMaxAge(time.Second))
	eventually(t, "the error names the quota", func() bool {
		return strings.Contains(errorOf(rngs.Next(t.Context())).Error(), "quota")
	})
	key := bytes.Repeat([]byte{1}, keyBytes)
	rngs.stock.report(&keyBatch{askedAt: time.Now(), keys: key}, nil)
	eventually(t, "the key is wiped", func() bool {
		rngs.stock.mutex.Lock()
		defer rngs.stock.mutex.Unlock()
		return key[0] == 0
	})
	if rngs.Close(); daemon.calls.Load() != 1 {
		t.Errorf("it made %d calls", daemon.calls.Load())
	}
}

func TestClosingWipesTheKeysInHand(t *testing.T) {
	t.Parallel()
	rngs := sourceOn(t, startDaemon(t, true).connect(t))
	r := must(rngs.Next(t.Context()))
	rngs.stock.mutex.Lock()
	keys := rngs.stock.batches[0].keys
	rngs.stock.mutex.Unlock()
	rngs.Close()
	if bytes.Count(keys, []byte{0}) != len(keys) {
		t.Error("keys are left")
	}
	wantError(t, errorOf(rngs.Next(t.Context())), nil, "closed")
	r.Int(1, 6)
}

func TestADroppedSourceStopsFetching(t *testing.T) {
	stopped := NewRngs(startDaemon(t, true).connect(t)).stock.stopped
	eventually(t, "it stops", func() bool {
		runtime.GC()
		select {
		case <-stopped:
			return true
		default:
			return false
		}
	})
}
