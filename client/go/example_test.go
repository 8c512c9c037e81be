package randen_test

import (
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	randen "github.com/randend/randend/client/go"
	"github.com/randend/randend/client/go/randenv1"
)

func Example() {
	address := shared.address
	run := func() error {
		client, err := randen.NewClient(address) // "unix:/run/randen/socket" or "HOST:PORT"
		if err != nil {
			return err
		}
		defer client.Close()

		ids, err := client.UUIDs(ctx, 2) // fresh: never the same twice
		if err != nil {
			return err
		}

		deck := []string{"ace", "king", "queen", "jack"}
		draws := client.Session("demo").Child("table-1").Cursor() // the same everywhere, every time
		if err := randen.Shuffle(ctx, draws, deck); err != nil {
			return err
		}
		fmt.Println(len(ids), deck) // 2 [jack queen ace king]
		return nil
	}
	must(0, run())
	// Output: 2 [jack queen ace king]
}

func ExampleCursor() {
	requestID := "request-81"
	run := func() error {
		root, err := client.OpenSession(ctx) // once, at start
		if err != nil {
			return err
		}

		cursor := root.Child(requestID).Cursor() // for each request, with no RPC
		draw := cursor.Next()
		dice, err := draw.Ints(ctx, 1, 6, 3)
		if err != nil {
			return err
		}
		slog.Debug("rolled", "token", draw.Token())

		replay := must(client.ParseToken(draw.Token()))
		fmt.Println(fmt.Sprint(dice) == fmt.Sprint(must(replay.Ints(ctx, 1, 6, 3))))
		return nil
	}
	must(0, run())
	// Output: true
}

func ExampleNumbers() {
	draws := client.Session("demo").Cursor()
	run := func() error {
		gamma := &randenv1.GetNumbersRequest_Gamma{Shape: new(2.0)}
		waits, err := randen.Numbers[float32](ctx, draws, gamma, 1000)
		if err != nil {
			return err
		}

		binomial := &randenv1.GetNumbersRequest_Binomial{P: new(0.1)}
		towns := []int{120, 4000, 35}
		cases, err := randen.Numbers[int64](ctx, draws, binomial, len(towns), randen.Each("n", towns))

		fmt.Println(len(waits), len(cases), cases[0] < cases[1])
		return err
	}
	must(0, run())
	// Output: 1000 3 true
}

func ExampleBatch() {
	run := func() error {
		cursor, batch := client.Session("demo").Cursor(), client.Batch()
		hand := batch.Sample(cursor, 52, 5)
		noise := batch.Normal(cursor, 0, 1, 100)
		if err := batch.Run(ctx); err != nil {
			return err
		}
		cards, _ := hand.Get() // Run has returned the first error, if any

		fmt.Println(len(cards), len(must(noise.Get())))
		return nil
	}
	must(0, run())
	// Output: 5 100
}

func ExampleSource() {
	source := client.Source(ctx)
	defer source.Close()
	random := rand.New(source)
	roll := 1 + random.IntN(6)

	fmt.Println(1 <= roll && roll <= 6)
	// Output: true
}

func ExampleReader() {
	file := io.Discard

	reader := client.Session("demo").Skip(1 << 40).Reader(ctx)
	defer reader.Close()
	n, err := io.CopyN(file, reader, 10_000_000)

	fmt.Println(n, err)
	// Output: 10000000 <nil>
}

func TestTheManualShowsTheseExamples(t *testing.T) {
	words := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	examples := words(string(must(os.ReadFile("example_test.go"))))
	page := string(must(os.ReadFile("../../docs/go.md")))
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(page, -1)
	if len(blocks) == 0 {
		t.Error("the page has no code")
	}
	for _, block := range blocks {
		if !strings.Contains(examples, words(block[1])) {
			t.Errorf("no example has this code:\n%s", block[1])
		}
	}
}
