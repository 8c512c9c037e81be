package randen

import (
	"context"
	"math/rand/v2"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

const (
	firstRetryDelay = 10 * time.Millisecond
	lastRetryDelay  = time.Second
)

// call makes one RPC, and repeats it until it gets an answer or the time runs out. The daemon
// keeps no state, so a repeat is always safe.
func (c *Client) call(ctx context.Context, method string, request, reply proto.Message,
	options ...grpc.CallOption) error {
	// gRPC would refuse this with the code of an overload, which is retried.
	if size := proto.Size(request); size > maxRequestBytes {
		return invalid("the request has %d bytes; the limit is %d", size, maxRequestBytes)
	}
	if c.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.timeout)
		defer cancel()
	}
	var outage *Error
	for delay := firstRetryDelay; ; delay = min(2*delay, lastRetryDelay) {
		err := c.conn.Invoke(ctx, method, request, reply, options...)
		if err == nil {
			return nil
		}
		refusal := status.Convert(err)
		failure := &Error{Code: refusal.Code(), Message: refusal.Message()}
		switch {
		case failure.Code == codes.DeadlineExceeded:
			// The daemon's clock can reach the deadline just before the context's does.
			return ended(outage, context.DeadlineExceeded)
		case ctx.Err() != nil:
			return ended(outage, ctx.Err())
		case !c.mayPass(failure.Code):
			return failure
		}
		outage = failure
		select {
		case <-time.After(delay/2 + rand.N(delay/2)):
		case <-ctx.Done():
			return ended(outage, ctx.Err())
		}
	}
}

func (c *Client) mayPass(code codes.Code) bool {
	// A daemon that is shutting down cancels the calls that it can't finish.
	passing := kindOfCode[code] == ErrUnavailable || code == codes.Canceled
	return passing && c.conn.GetState() != connectivity.Shutdown
}

// ended reports a call that its context stopped, with the outage that used up the time, if any.
func ended(outage *Error, cause error) error {
	if outage == nil {
		return &Error{status.FromContextError(cause).Code(), cause.Error(), cause}
	}
	return &Error{outage.Code, cause.Error() + " while retrying: " + outage.Message, cause}
}
