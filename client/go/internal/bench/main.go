// Bench times the client against a running daemon, beside the standard library, and prints one
// JSON object a line.
package main

import (
	"context"
	cryptorand "crypto/rand"
	"encoding/binary"
	"encoding/json"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"time"

	randen "github.com/randend/randend/client/go"
)

const (
	rounds    = 5
	roundTime = 120 * time.Millisecond
	million   = 1_000_000
)

var (
	ctx  = context.Background()
	sink uint64
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// benchmark is one job, which several contenders do. One run of it makes `units` of `unit`.
type benchmark struct {
	name, unit string
	units      int
}

// time prints the best round's nanoseconds a unit. Rounds are long beside what a Reader holds
// ready, and the first run is not timed.
func (b benchmark) time(who string, run func()) {
	run()
	best := math.Inf(1)
	for range rounds {
		start, runs := time.Now(), 0
		for ; time.Since(start) < roundTime; runs++ {
			run()
		}
		best = min(best, float64(time.Since(start))/float64(runs*b.units))
	}
	check(json.NewEncoder(os.Stdout).Encode(map[string]any{
		"group": "go client", "case": b.name, "who": who, "ns": best, "unit": b.unit,
	}))
}

// cryptoSource is crypto/rand as a Source, one read a value.
type cryptoSource struct{ word [8]byte }

func (s *cryptoSource) Uint64() uint64 {
	must(cryptorand.Read(s.word[:]))
	return binary.LittleEndian.Uint64(s.word[:])
}

func calls(client *randen.Client) {
	session := must(client.OpenSession(ctx))
	cursor := session.Cursor()
	benchmark{"32 bytes, fresh", "call", 1}.time("randen", func() { must(client.Bytes(ctx, 32)) })
	benchmark{"32 bytes, session", "call", 1}.time("randen", func() {
		must(cursor.Next().Bytes(ctx, 32))
	})
	batched := benchmark{"32 bytes, batches of 1,000", "draw", 1000}
	batched.time("randen", func() {
		batch := client.Batch()
		for range batched.units {
			batch.Bytes(cursor.Next(), 32)
		}
		check(batch.Run(ctx))
	})
}

func bulk(client *randen.Client) {
	buffer := make([]byte, 256<<10)
	job := benchmark{"bulk bytes", "byte", len(buffer)}
	reader := client.Reader(ctx)
	defer reader.Close()
	job.time("randen", func() { must(io.ReadFull(reader, buffer)) })
	job.time("crypto/rand", func() { must(io.ReadFull(cryptorand.Reader, buffer)) })
}

func sources(client *randen.Client) {
	job := benchmark{"Source", "value", 100_000}
	words := func(source rand.Source) func() {
		random := rand.New(source)
		return func() {
			var sum uint64
			for range job.units {
				sum += random.Uint64()
			}
			sink += sum
		}
	}
	source := client.Source(ctx)
	defer source.Close()
	job.time("randen", words(source))
	job.time("crypto/rand", words(new(cryptoSource)))
	job.time("math/rand/v2 ChaCha8", words(rand.NewChaCha8([32]byte{})))
}

func shuffles(client *randen.Client) {
	job := benchmark{"Shuffle, 10^6", "item", million}
	items := rand.Perm(job.units)
	inProcess := func(source rand.Source) func() {
		swap := func(i, j int) { items[i], items[j] = items[j], items[i] }
		return func() { rand.New(source).Shuffle(len(items), swap) }
	}
	job.time("randen", func() { check(randen.Shuffle(ctx, client, items)) })
	job.time("crypto/rand", inProcess(new(cryptoSource)))
	job.time("math/rand/v2 ChaCha8", inProcess(rand.NewChaCha8([32]byte{})))
}

func normals(client *randen.Client) {
	job := benchmark{"normal, 10^6", "value", million}
	job.time("randen", func() { must(client.Normal(ctx, 0, 1, job.units)) })
	random := rand.New(rand.NewChaCha8([32]byte{}))
	job.time("math/rand/v2 ChaCha8", func() {
		values := make([]float64, job.units)
		for i := range values {
			values[i] = random.NormFloat64()
		}
	})
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: bench ADDRESS")
	}
	client := must(randen.NewClient(os.Args[1]))
	defer client.Close()
	for _, group := range []func(*randen.Client){calls, bulk, sources, shuffles, normals} {
		group(client)
	}
}
