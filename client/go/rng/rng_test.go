package rng

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	randen "github.com/randend/randend/client/go"
	pb "github.com/randend/randend/client/go/randenv1"
)

func TestAnInvalidDrawNamesItsCauseAndChangesNothing(t *testing.T) {
	r := FromSeed("invalid")
	poisson := &pb.GetNumbersRequest_Poisson{Mean: new(4.0)}
	for cause, draw := range map[string]func(){
		"min":                   func() { r.Int(6, 1) },
		"stddev":                func() { r.Normal(0, math.NaN()) },
		"the count is -1":       func() { r.Bytes(-1) },
		"the count is 42949":    func() { r.Bytes(1 << 32) },
		"256 MiB":               func() { r.Bytes(1 << 29) },
		"population":            func() { Choice(r, []string{}) },
		"2 weights for 1":       func() { WeightedChoice(r, []int{1}, []float64{1, 2}) },
		"weight":                func() { r.WeightedChoices(nil, 1) },
		"UTF-8":                 func() { r.Child("\xff") },
		"1024":                  func() { r.Child(strings.Repeat("x", 10_000)) },
		"symbol 1 is not UTF-8": func() { r.Symbols([]string{"a", "b\xffc"}, 1, 1) },
		"alphabet":              func() { r.Text("", 5) },
		"of float64":            func() { Number[float64](r, poisson) },
		"<nil>":                 func() { Number[int64](r, nil) },
		"vector":                func() { Number[float64](r, &pb.GetNumbersRequest_Dirichlet{Alpha: []float64{1, 1}}) },
		`no parameter "n"`:      func() { Numbers[int64](r, poisson, 1, Each("n", []int{1})) },
		"twice":                 func() { Numbers[int64](r, poisson, 1, Each("mean", []int{1})) },
		"entries":               func() { Numbers[int64](r, &pb.GetNumbersRequest_Poisson{}, 2, Each("mean", []float32{1})) },
		"seed":                  func() { FromSeed("") },
		"60ns":                  func() { WithMaxAge(60) },
		"zero Rng":              func() { new(Rng).Int(1, 6) },
	} {
		wantError(t, Try(draw), randen.ErrInvalid, cause)
	}
	if r.Record() != FromSeed("invalid").Record() {
		t.Error("an invalid draw was recorded")
	}
	wantError(t, errorOf(Open(t.Context(), randen.Session{})), randen.ErrInvalid, "zero Session")
}

func TestTryLetsOtherPanicsPass(t *testing.T) {
	defer func() {
		if recover() != "not ours" {
			t.Error("the panic was lost")
		}
	}()
	Try(func() { panic("not ours") })
}

func TestShorthandsAreTheirGeneralDraws(t *testing.T) {
	a, b := FromSeed("same"), FromSeed("same")
	items, weights, buffer := indicesBelow(2000), converted[float64](indicesBelow(2000)), make([]byte, 40)
	shuffled := slices.Clone(items)
	Shuffle(a, shuffled)
	must(a.Read(buffer))
	got := fmt.Sprint(shuffled, buffer, Sample(a, items, 3), Choices(a, items, 3), WeightedSample(a, items, weights, 3),
		WeightedChoice(a, items, weights), a.Exponential(2), a.Text("abc", 9), a.UUID(), int64(rand.New(a).Uint64()),
		Numbers[int64](a, &pb.GetNumbersRequest_Poisson{}, 2, Each("mean", []int{3, 400})))
	want := fmt.Sprint(b.Perm(2000), b.Bytes(40), b.Sample(2000, 3), b.Choices(2000, 3), b.WeightedSample(weights, 3),
		b.WeightedChoices(weights, 1)[0], Number[float64](b, &pb.GetNumbersRequest_Exponential{Rate: new(2.0)}),
		b.Texts("abc", 9, 1)[0], b.UUIDs(1)[0], b.Int64(math.MinInt64, math.MaxInt64),
		Numbers[int64](b, &pb.GetNumbersRequest_Poisson{}, 2, Each("mean", []float64{3, 400})))
	if got != want || a.Record() != b.Record() {
		t.Errorf("got %s; want %s", got, want)
	}
}

func TestEmptyListsAreFine(t *testing.T) {
	r := FromSeed("empty")
	Shuffle(r, []int(nil))
	if n := len(r.UUIDs(0)) + len(Sample(r, []int{1}, 0)) + must(r.Read(nil)); n != 0 {
		t.Errorf("got %d values", n)
	}
}

func TestGoroutinesWithAChildEachGiveTheSameRecord(t *testing.T) {
	together, inTurn := FromSeed("goroutines"), FromSeed("goroutines")
	work := func(r *Rng, worker int) {
		for i := range 200 {
			r.Child(strconv.Itoa(worker)).Int(0, i%2)
			r.Uniform(0, 1)
			// This makes the memory grow under the others.
			FromSeed("neighbour").Bytes(i << 8)
		}
	}
	var group sync.WaitGroup
	for worker := range 4 {
		group.Go(func() { work(together, worker) })
		work(inTurn, worker)
	}
	if group.Wait(); together.Record() != inTurn.Record() {
		t.Error("the records differ")
	}
}

// keyIn returns an Rng's key. Only a hash of its seed leads there, so no input has it.
func keyIn(r *Rng) []byte {
	exported := r.ExportRecord()
	return must(base64.RawURLEncoding.DecodeString(exported[strings.LastIndex(exported, ".")+1:]))
}

func holds(in *instance, key []byte) bool {
	in.Lock()
	defer in.Unlock()
	return bytes.Contains(in.memory.bytes, key)
}

func TestCloseWipesTheKey(t *testing.T) {
	r := FromSeed("closed")
	key, child := keyIn(r), r.Child("part")
	if !holds(r.state.in, key) {
		t.Fatal("the search can't find a key")
	}
	child.Close()
	r.Close()
	if holds(r.state.in, key) {
		t.Error("the key is left")
	}
	wantError(t, Try(func() { child.Int(1, 6) }), nil, "closed")
}

func TestClosingNoRngDoesNothing(t *testing.T) {
	r, _ := Replay("no record")
	r.Close()
	new(Rng).Close()
}

func TestAnExportedRecordDoesNotStayInTheModule(t *testing.T) {
	r := FromSeed("exported")
	defer r.Close()
	exported := r.ExportRecord()
	if holds(r.state.in, []byte(exported[strings.LastIndex(exported, "."):])) {
		t.Error("its key is left")
	}
}

func TestASmallDrawAllocatesNothing(t *testing.T) {
	r := FromSeed("allocations")
	if n := testing.AllocsPerRun(100, func() { r.Int(1, 6000); r.Normal(100, 15) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestADroppedRngIsWipedButNotWhileAChildLives(t *testing.T) {
	child := FromSeed("dropped").Child("part")
	key, in := keyIn(child), child.state.in
	runtime.GC()
	runtime.GC()
	child.Int(1, 6)
	eventually(t, "the key is wiped", func() bool {
		runtime.GC()
		return !holds(in, key)
	})
}

func TestALargeDrawRetiresItsInstance(t *testing.T) {
	r := FromSeed("large")
	in := r.state.in
	r.Bytes(retiringBytes)
	for range 50 {
		if FromSeed("next").state.in == in {
			t.Fatal("the large instance got another Rng")
		}
	}
	r.Int(1, 6)
}

func TestInstancesAreOutsideTheHeapThatPacesTheCollector(t *testing.T) {
	heap := func() int {
		var statistics runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&statistics)
		return int(statistics.HeapAlloc)
	}
	r := FromSeed("heap")
	defer r.Close()
	before := heap()
	r.Bytes(16 << 20)
	if grown := heap() - before; grown > 8<<20 {
		t.Errorf("the heap grew by %d bytes", grown)
	}
}

func TestPrintingShowsNoSeed(t *testing.T) {
	r := FromSeed("hunter2")
	if text := fmt.Sprintf("%v %+v %#v %s", r, *r, r, any(r)); strings.Contains(text, "hunter2") || len(text) > 1000 {
		t.Error(text[:min(len(text), 1000)])
	}
}

func TestTheClientAloneDoesNotLinkTheRuntime(t *testing.T) {
	if packages := must(exec.Command("go", "list", "-deps", "..").Output()); bytes.Contains(packages, []byte("wazero")) {
		t.Error("the package randen imports wazero")
	}
}
