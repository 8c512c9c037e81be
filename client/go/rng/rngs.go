package rng

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"time"

	"google.golang.org/grpc/codes"

	randen "github.com/randend/randend/client/go"
	pb "github.com/randend/randend/client/go/randenv1"
)

// Rngs is an endless source with a new Rng for each request. It fetches their keys ahead, so
// requests go on while the daemon restarts. Make one for the process, and share it.
type Rngs struct {
	stock   *stock
	timeout time.Duration
	stop    context.CancelFunc
}

// Option configures [NewRngs].
type Option func(*Rngs)

// WithMaxAge sets how long after it was asked for a key is wiped unused, and so how soon the source
// follows a rotation or a revocation. The default is a minute. Less than a second is a panic.
func WithMaxAge(age time.Duration) Option {
	if age < time.Second {
		check(invalid("the maximum age is %v; it must be a second or more", age))
	}
	return func(s *Rngs) { s.stock.maxAge = age }
}

// WithTimeout sets how long [Rngs.Next] waits when no key is in hand. The default is 5 seconds.
// With 0, it fails at once.
func WithTimeout(timeout time.Duration) Option {
	return func(s *Rngs) { s.timeout = timeout }
}

// NewRngs returns a source, which fetches keys from the client's daemon until [Rngs.Close].
func NewRngs(client *randen.Client, options ...Option) *Rngs {
	// Compile the module now, or that could use up the first request's timeout on a slow machine.
	// If it fails, so does each fetch.
	loadModule()
	ctx, stop := context.WithCancel(context.Background())
	s := &Rngs{timeout: 5 * time.Second, stop: stop, stock: &stock{maxAge: time.Minute,
		wanted: make(chan struct{}, 1), stopped: make(chan struct{}), fetched: make(chan struct{})}}
	for _, option := range options {
		option(s)
	}
	go s.stock.keepFull(ctx, &fetcher{stub: pb.NewRandomServiceClient(client.Conn())})
	runtime.AddCleanup(s, func(stop context.CancelFunc) { stop() }, stop)
	return s
}

// Next returns a new Rng. It waits only if no key is in hand, and fails with the cause if the daemon
// refuses, or if none arrives before the timeout or the context's end. Nothing weaker stands in.
func (s *Rngs) Next(ctx context.Context) (*Rng, error) {
	var key rngKey
	defer clear(key.bytes[:])
	fetched, cause := s.stock.take(&key)
	if fetched != nil {
		ctx, cancel := context.WithTimeout(ctx, s.timeout)
		defer cancel()
		for ; fetched != nil; fetched, cause = s.stock.take(&key) {
			if isRefusal(cause) || ctx.Err() != nil {
				return nil, noKey(cause, ctx.Err())
			}
			select {
			case <-fetched:
			case <-ctx.Done():
			}
		}
	}
	runtime.KeepAlive(s)
	return open("rng_open_seed", key.seed, key.id, key.bytes[:])
}

// Close stops the fetching, and wipes the keys in hand. The Rngs that it gave go on working.
func (s *Rngs) Close() {
	s.stop()
	<-s.stock.stopped
}

// isRefusal tells whether waiting would not help.
func isRefusal(cause *randen.Error) bool {
	if cause == nil {
		return false
	}
	switch cause.Code {
	case codes.PermissionDenied, codes.Unauthenticated, codes.FailedPrecondition,
		codes.InvalidArgument, codes.Unimplemented, codes.DataLoss:
		return true
	}
	// gRPC reports a closed client as Canceled, with its own name in front.
	return cause == errClosed || cause.Code == codes.Canceled && strings.HasPrefix(cause.Message, "grpc: ")
}

func noKey(cause *randen.Error, ended error) error {
	const problem = "no key for an Rng is in hand, and none could be fetched: %s"
	if isRefusal(cause) {
		return failure(cause.Code, problem, cause.Message)
	}
	reason := "the daemon has not answered yet"
	if cause != nil {
		reason = cause.Message
	}
	return fmt.Errorf("%w (%w)", failure(codes.Unavailable, problem, reason), ended)
}
