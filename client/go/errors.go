package randen

import (
	"errors"
	"fmt"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "github.com/randend/randend/client/go/randenv1"
)

// The kinds of [Error] that a caller may act on, for [errors.Is].
var (
	// ErrInvalid means that an argument, session or token is malformed or passes a limit.
	ErrInvalid = errors.New("randen: invalid argument")
	// ErrUnknownKey means that the daemon does not hold the session's key.
	ErrUnknownKey = errors.New("randen: unknown key")
	// ErrDenied means that the daemon doesn't know this caller, or forbids it this kind of session.
	ErrDenied = errors.New("randen: not allowed")
	// ErrUnavailable means that the daemon was away or overloaded until the time ran out.
	ErrUnavailable = errors.New("randen: daemon unavailable")
)

var kindOfCode = map[codes.Code]error{
	codes.InvalidArgument:    ErrInvalid,
	codes.FailedPrecondition: ErrUnknownKey,
	codes.PermissionDenied:   ErrDenied,
	codes.Unauthenticated:    ErrDenied,
	codes.Unavailable:        ErrUnavailable,
	codes.ResourceExhausted:  ErrUnavailable,
}

// Error is a refusal or a failed call. If a deadline or a cancellation ended the call, it also
// matches that error of package context. It never quotes a seed, a key or a token.
type Error struct {
	Code    codes.Code
	Message string
	cause   error
	// The request was only more than one call may ask.
	passedLimit bool
}

func (e *Error) Error() string { return "randen: " + e.Message }

// Is matches the error's kind, such as [ErrInvalid].
func (e *Error) Is(target error) bool { return target != nil && kindOfCode[e.Code] == target }

// Unwrap returns the context's error, if that ended the call.
func (e *Error) Unwrap() error { return e.cause }

// GRPCStatus lets [status.Code] read the error.
func (e *Error) GRPCStatus() *status.Status { return status.New(e.Code, e.Message) }

func invalid(format string, args ...any) error {
	return &Error{Code: codes.InvalidArgument, Message: fmt.Sprintf(format, args...)}
}

func badReply(format string, args ...any) error {
	return &Error{Code: codes.Internal, Message: "the reply " + fmt.Sprintf(format, args...)}
}

// refusal is an error that the daemon or gRPC gave.
func refusal(code codes.Code, message string, detail *pb.ErrorDetail) *Error {
	if strings.Contains(message, "unknown to this release") {
		message = "upgrade the daemon, which is too old for this draw: " + message
	}
	return &Error{Code: code, Message: message, passedLimit: detail.GetPassedLimit() != ""}
}

// detailIn reads an error's detail from its trailer. It is empty if there is none.
func detailIn(trailer metadata.MD) *pb.ErrorDetail {
	detail := new(pb.ErrorDetail)
	if proto.Unmarshal([]byte(strings.Join(trailer.Get("randen.v1.errordetail-bin"), "")), detail) != nil {
		return nil
	}
	return detail
}

// tooLarge tells whether a request was refused only for being more than one call may ask.
func tooLarge(err error) bool {
	failure, ours := err.(*Error)
	return ours && failure.passedLimit
}
