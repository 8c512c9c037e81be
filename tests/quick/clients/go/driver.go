// The Go client's driver. ../drivers.py gives the format.
package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
	"unsafe"

	"google.golang.org/grpc"
	"google.golang.org/grpc/resolver"
	"google.golang.org/grpc/resolver/manual"

	randen "github.com/randend/randend/client/go"
	pb "github.com/randend/randend/client/go/randenv1"
)

var (
	ctx  = context.Background()
	arms = []randen.Arm{{Name: "a", Weight: 1}, {Name: "b", Weight: 1}}
)

func asBytes[T int | uint64 | float64](words []T, err error) ([]byte, error) {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words)), err
}

func positions(names []string, err error) ([]byte, error) {
	return asBytes(series(len(names), func(i int) int { return int(names[i][0] - 'a') }), err)
}

func series[T any](count int, at func(int) T) []T {
	values := make([]T, count)
	for i := range values {
		values[i] = at(i)
	}
	return values
}

func units(count int) []string {
	return series(count, func(i int) string {
		return string([]byte{byte(33 + i%90), byte(33 + i/90%90), byte(33 + i/8100%90)})
	})
}

func joined(parts ...func() ([]byte, error)) (all []byte, err error) {
	for _, part := range parts {
		values, err := part()
		if err != nil {
			return nil, err
		}
		all = append(all, values...)
	}
	return all, nil
}

func runBatch(batch *randen.Batch, session randen.Session, job string, count int) ([]byte, error) {
	var parts []func() ([]byte, error)
	switch job {
	case "two_assigns":
		for range 2 {
			names := batch.Assign(session, arms, units(count)...)
			parts = append(parts, func() ([]byte, error) { return positions(names.Get()) })
		}
	case "large_batch":
		first, second := batch.Bytes(session, count), batch.Normal(session.At(1), 0, 1, count)
		parts = append(parts, first.Get, func() ([]byte, error) { return asBytes(second.Get()) },
			batch.Bytes(session.At(2), count).Get)
	default:
		for draw := range uint64(count) {
			parts = append(parts, batch.Bytes(session.At(draw), 8).Get)
		}
		if job == "repeating_batch" {
			parts = append(parts, batch.Bytes(session, 8).Get)
		}
	}
	if err := batch.Run(ctx); err != nil {
		return nil, err
	}
	return joined(parts...)
}

// roundRobin stands in for the DNS, as grpc-go has no address for several sockets.
func roundRobin(address string) randen.Option {
	var state resolver.State
	for path := range strings.SplitSeq(strings.TrimPrefix(address, "unix:"), ",") {
		state.Addresses = append(state.Addresses, resolver.Address{Addr: "unix:" + path})
	}
	sockets := manual.NewBuilderWithScheme("sockets")
	sockets.InitialState(state)
	return randen.WithDialOptions(grpc.WithResolvers(sockets), grpc.WithDefaultServiceConfig(
		`{"loadBalancingConfig": [{"round_robin": {}}], "healthCheckConfig": {"serviceName": ""}}`))
}

func run(address string, timeout time.Duration, seed, job string, count int) ([]byte, error) {
	options := []randen.Option{randen.WithTimeout(timeout)}
	if job == "spread" {
		address, options = "sockets:///", append(options, roundRobin(address))
	}
	client, err := randen.NewClient(address, options...)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	session := client.Session(seed)
	var from randen.Drawer = session
	if seed == "-" {
		from = client
	}
	switch job {
	case "bytes":
		return from.Bytes(ctx, count)
	case "normal":
		return asBytes(from.Normal(ctx, 0, 1, count))
	case "skipped":
		return asBytes(session.Skip(7).Normal(ctx, 0, 1, count))
	case "choices":
		return asBytes(from.WeightedChoices(ctx, []float64{2, 3, 5}, count))
	case "spread":
		one := func() ([]byte, error) { return from.Bytes(ctx, 1) }
		return joined(slices.Repeat([]func() ([]byte, error){one}, count)...)
	case "order":
		return asBytes(from.Perm(ctx, count))
	case "subset":
		return asBytes(from.Sample(ctx, 1<<40, count))
	case "weighted":
		return asBytes(from.WeightedSample(ctx, slices.Repeat([]float64{1}, count), 1))
	case "uuids":
		uuids, err := from.UUIDs(ctx, count)
		return []byte(strings.Join(uuids, "")), err
	case "each":
		means := randen.Each("mean", series(count, func(i int) float64 { return float64(i) }))
		return asBytes(randen.Numbers[float64](ctx, from, &pb.GetNumbersRequest_Normal{}, count, means))
	case "assign":
		return positions(session.Assign(ctx, arms, units(count)...))
	case "long_assign":
		short := units(count)
		long := series(count, func(i int) string { return strings.Repeat(short[i], 1000) })
		return positions(session.Assign(ctx, arms, long...))
	case "next_child":
		cursor := session.At(uint64(count)).Cursor()
		next := func() ([]byte, error) { return cursor.NextChild().Bytes(ctx, 8) }
		return joined(next, next)
	case "child":
		return session.At(uint64(count)).Child("c").Bytes(ctx, 8)
	}
	return runBatch(client.Batch(), session, job, count)
}

func main() {
	var address, seed, file, job string
	var seconds float64
	var count int
	for {
		if _, err := fmt.Scanln(&address, &seconds, &seed, &file, &job, &count); err != nil {
			return
		}
		values, err := run(address, time.Duration(seconds*float64(time.Second)), seed, job, count)
		if err == nil {
			err = os.WriteFile(file, values, 0o600)
		}
		if err != nil {
			fmt.Println("error", err)
		} else {
			fmt.Println("ok")
		}
	}
}
