// The request of tests/long/conformance/test_records.py.
package main

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/randend/randend/client/go/randenv1"
	"github.com/randend/randend/client/go/rng"
)

func open(how, text string) (*rng.Rng, error) {
	if how == "seed" {
		return rng.FromSeed(text), nil
	}
	return rng.Replay(text)
}

func main() {
	r, err := open(os.Args[1], os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	cards := []string{"A", "K", "Q", "J"}
	rng.Shuffle(r.Child("stół").Child("deck"), cards)
	fmt.Println(strings.Join(cards, ""))
	fmt.Println(rng.Choice(r, cards))
	fmt.Println(rng.WeightedChoice(r, cards, []float64{1, 2, 3, 0.5}))
	fmt.Println(strings.Join(rng.Sample(r, cards, 2), ""))
	fmt.Println(r.Int64(-5, 1e12))
	fmt.Println(int64(r.Normal(100, 15) * 1e12))
	fmt.Println(r.Bernoulli(0.5))
	fmt.Println(rng.Number[int64](r, &randenv1.GetNumbersRequest_Poisson{Mean: new(40.0)}))
	fmt.Println(r.UUID())
	fmt.Println(r.Text("abc", 8))
	if err := r.Finish(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.ExportRecord())
}
