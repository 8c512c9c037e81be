package rng

import (
	"errors"
	"fmt"

	"google.golang.org/grpc/codes"

	randen "github.com/randend/randend/client/go"
)

// ErrDiverged matches the error of a replay that differs from its record. Other errors are a
// [*randen.Error].
var ErrDiverged = errors.New("randen: the replay diverged")

// divergence has the module's message, which names the draw and shows both calls.
type divergence string

func (d divergence) Error() string { return "randen: " + string(d) }
func (d divergence) Unwrap() error { return ErrDiverged }

// drawError is what a draw panics with. Its type tells [Try] that the panic is ours.
type drawError struct{ error }

func (e drawError) Unwrap() error { return e.error }

// Try runs code that draws, and returns the error of the draw that panics, if one does. Use it where
// a name or an argument comes from outside. An invalid draw leaves the Rng as it was.
func Try(draws func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case drawError:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	draws()
	return nil
}

func check(err error) {
	if err != nil {
		panic(drawError{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func failure(code codes.Code, format string, args ...any) error {
	return &randen.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) error {
	return failure(codes.InvalidArgument, format, args...)
}
