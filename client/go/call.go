package randen

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

const (
	firstRetryDelay = 10 * time.Millisecond
	lastRetryDelay  = time.Second
	// Every daemon takes a request of this size.
	safeRequestBytes = 1 << 20
)

// call makes the unary RPC that the request is named after, with retries.
func (c *Client) call(ctx context.Context, request, reply proto.Message,
	options ...grpc.CallOption) error {
	if err := c.checkSize(ctx, request); err != nil {
		return err
	}
	rpc := strings.TrimSuffix(string(proto.MessageName(request).Name()), "Request")
	return c.retry(ctx, func(ctx context.Context, trailer grpc.CallOption, _ func()) error {
		return c.conn.Invoke(ctx, "/randen.v1.RandomService/"+rpc, request, reply, append(options, trailer)...)
	})
}

// checkSize refuses a request that is too large. The daemon's own refusal has the code of an
// overload, and so would be retried.
func (c *Client) checkSize(ctx context.Context, request proto.Message) error {
	size := proto.Size(request)
	if size <= max(safeRequestBytes, int(c.maxRequestBytes.Load())) {
		return nil
	}
	info, err := c.Info(ctx)
	if err != nil {
		return err
	}
	limit := info.GetLimits().GetMaxRequestBytes()
	if c.maxRequestBytes.Store(limit); size > int(limit) {
		return &Error{Code: codes.InvalidArgument, passedLimit: true, Message: fmt.Sprintf("the request "+
			"has %d bytes; the limit is %d (max_request_bytes), which grows with the daemon's --memory",
			size, limit)}
	}
	return nil
}

// retry repeats an attempt until it gets an answer or the time runs out. The daemon keeps no
// state, so a repeat is always safe. An attempt that calls progressed gets the whole timeout again.
func (c *Client) retry(ctx context.Context,
	attempt func(ctx context.Context, trailer grpc.CallOption, progressed func()) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timeout := cmp.Or(c.timeout, math.MaxInt64)
	timer := time.AfterFunc(timeout, func() { cancel(context.DeadlineExceeded) })
	defer timer.Stop()

	var outage *Error
	for delay := firstRetryDelay; ; delay = min(2*delay, lastRetryDelay) {
		var trailer metadata.MD
		err := attempt(ctx, grpc.Trailer(&trailer), func() {
			timer.Reset(timeout)
			outage, delay = nil, firstRetryDelay
		})
		if _, ours := err.(*Error); ours || err == nil {
			return err
		}
		failure := refusal(status.Code(err), status.Convert(err).Message(), detailIn(trailer))
		// The daemon's clock can reach a deadline just before the context's does.
		if failure.Code == codes.DeadlineExceeded || ctx.Err() != nil {
			return ended(ctx, outage)
		}
		if brokenConnection(failure) {
			failure.Code = codes.Unavailable
		}
		if !failure.Is(ErrUnavailable) {
			return failure
		}
		outage = failure
		pushback, _ := strconv.Atoi(strings.Join(trailer.Get("grpc-retry-pushback-ms"), ""))
		select {
		case <-time.After(time.Duration(max(pushback, 0))*time.Millisecond + delay/2 + rand.N(delay/2)):
		case <-ctx.Done():
			return ended(ctx, outage)
		}
	}
}

// brokenConnection tells whether the connection broke during the call. A message that starts with
// "grpc: " reports a local fault, such as a closed client, which a retry would meet again.
func brokenConnection(e *Error) bool {
	return (e.Code == codes.Canceled || e.Code == codes.Internal || e.Code == codes.Unknown) &&
		!strings.HasPrefix(e.Message, "grpc: ")
}

// ended reports a call that was cancelled or ran out of time, with the outage to blame, if any.
func ended(ctx context.Context, outage *Error) error {
	cause := context.DeadlineExceeded
	if ctx.Err() != nil && context.Cause(ctx) != cause {
		cause = ctx.Err()
	}
	if outage == nil {
		return &Error{Code: status.FromContextError(cause).Code(), Message: cause.Error(), cause: cause}
	}
	return &Error{Code: outage.Code, Message: cause.Error() + " while retrying: " + outage.Message, cause: cause}
}
