// Rngbench times a request that draws ten small values, in each way that Go can, and prints one
// JSON object a line. The rows for two threads need two CPUs.
package main

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"log"
	"math/rand/v2"
	"os"
	"runtime"
	"strconv"
	"sync"
	"time"

	randen "github.com/randend/randend/client/go"
	"github.com/randend/randend/client/go/rng"
)

var ctx = context.Background()

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func report(name, who, unit string, nanos float64) { reportIn("Go request", name, who, unit, nanos) }

func reportIn(group, name, who, unit string, nanos float64) {
	row := map[string]any{"group": group, "case": name, "who": who, "ns": nanos, "unit": unit}
	must(0, json.NewEncoder(os.Stdout).Encode(row))
}

// mean returns the nanoseconds for each run, when every goroutine makes `runs` of them.
func mean(goroutines, runs int, run func(i int)) float64 {
	var group sync.WaitGroup
	start := time.Now()
	for range goroutines {
		group.Go(func() {
			for i := range runs {
				run(i)
			}
		})
	}
	group.Wait()
	return float64(time.Since(start)) / float64(goroutines*runs)
}

func drawTen(r *rng.Rng) {
	defer r.Close()
	for range 2 {
		r.Int(1, 6)
		r.Uniform(0, 1)
		r.Bernoulli(0.25)
		r.Int(0, 999)
		r.Normal(100, 15)
	}
	r.Record()
}

func callTen(cursor *randen.Cursor) {
	for range 2 {
		must(cursor.Ints(ctx, 1, 6, 1))
		must(cursor.Uniform(ctx, 0, 1, 1))
		must(cursor.Bernoulli(ctx, 0.25, 1))
		must(cursor.Ints(ctx, 0, 999, 1))
		must(cursor.Normal(ctx, 100, 15, 1))
	}
}

func chachaTen(id string) {
	mac := hmac.New(sha256.New, make([]byte, 32))
	mac.Write([]byte(id))
	random := rand.New(rand.NewChaCha8([32]byte(mac.Sum(nil))))
	for range 2 {
		random.IntN(6)
		random.Float64()
		random.Float64()
		random.IntN(1000)
		random.NormFloat64()
	}
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: rngbench ADDRESS")
	}
	report("loading", "randen", "process", mean(1, 1, func(int) { rng.FromSeed("bench").Close() }))

	client := must(randen.NewClient(os.Args[1]))
	defer client.Close()
	service := must(client.OpenSession(ctx))
	rngs := rng.NewRngs(client)
	defer rngs.Close()
	request := func(int) { drawTen(must(rngs.Next(ctx))) }
	id := func(i int) string { return "request-" + strconv.Itoa(i) }
	// Once the stock is full, a turn pays for as many keys as it takes.
	const job, requests = "ten small draws", 100_000
	mean(1, requests, request)
	for range 3 {
		report(job, "randen", "request", mean(1, requests, request))
		if runtime.GOMAXPROCS(0) > 1 {
			reportIn("two threads", "Go requests", "one thread", "request", mean(1, requests, request))
			reportIn("two threads", "Go requests", "randen", "request", mean(2, requests, request))
		}
		report(job, "a call for each draw", "request",
			mean(1, 300, func(i int) { callTen(service.Child(id(i)).Cursor()) }))
		report(job, "ChaCha8 from an HMAC", "request", mean(1, requests, func(i int) { chachaTen(id(i)) }))
	}
	r := rng.FromSeed("bench")
	report("one integer", "randen", "call", mean(1, 1_000_000, func(int) { r.Int(1, 6) }))
}
