package rng

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	randen "github.com/randend/randend/client/go"
	pb "github.com/randend/randend/client/go/randenv1"
)

type step struct {
	Name              []string
	Kind              string
	ID, Count, Repeat int
	Arguments, Values []any
}

type vectorCase struct {
	Name, Seed, Token, Commitment, Record, Exported string
	Key                                             string `json:"rng_key"`
	Steps                                           []step
}

var vectors = func() (all struct {
	Key         string
	Cases       []vectorCase
	Divergences []struct {
		Name, Case string
		At, Remove int
		Insert     []step
		FailsAt    any `json:"fails_at"`
		Mentions   []string
	}
	BadRecords  []struct{ Name, Record, Mentions string } `json:"bad_records"`
	SameRecords []string                                  `json:"same_records"`
}) {
	check(json.Unmarshal(must(os.ReadFile("../../../tests/vectors/rng_v1.json")), &all))
	return all
}()

func whole(value any) int { return must(strconv.Atoi(value.(string))) }

func each[T any](list any, convert func(any) T) (values []T) {
	for _, value := range list.([]any) {
		values = append(values, convert(value))
	}
	return values
}

func as[T any](value any) T { return value.(T) }

func or[T any](value any, fallback T) T {
	if value == nil {
		return fallback
	}
	return value.(T)
}

// drawStep takes the most specific public method that fits the step.
func drawStep(r *Rng, s step) any {
	a := append(slices.Clone(s.Arguments), nil, nil)
	isList := func(value any) bool { _, is := value.([]any); return is }
	switch one := s.Count == 1 && s.ID < 64 && !slices.ContainsFunc(a, isList); {
	case s.Kind == "bytes":
		return []string{hex.EncodeToString(r.Bytes(s.Count))}
	case s.Kind == "uuid":
		return r.UUIDs(s.Count)
	case s.Kind == "text":
		return r.Texts(or(a[1], randen.Alphanumeric), whole(or(a[0], "32")), s.Count)
	case s.Kind == "symbols":
		return r.Symbols(each(a[1], as[string]), whole(a[0]), s.Count)
	case s.Kind == "shuffle":
		return r.PermPrefix(whole(a[0]), s.Count)
	case s.Kind == "sample":
		return r.Sample(whole(a[0]), s.Count)
	case s.Kind == "choice" && one:
		return []int{Choice(r, indicesBelow(whole(a[0])))}
	case s.Kind == "choice":
		return r.Choices(whole(a[0]), s.Count)
	case s.Kind == "weighted_sample":
		return r.WeightedSample(each(a[0], as[float64]), s.Count)
	case s.Kind == "weighted_choice":
		return r.WeightedChoices(each(a[0], as[float64]), s.Count)
	case s.Kind == "integer" && one:
		return []int{r.Int(whole(or(a[0], "0")), whole(a[1]))}
	case s.Kind == "uniform" && one:
		return []float64{r.Uniform(or(a[0], 0.0), or(a[1], 1.0))}
	case s.Kind == "normal" && one:
		return []float64{r.Normal(or(a[0], 0.0), or(a[1], 1.0))}
	case s.Kind == "bernoulli" && one:
		return []int{map[bool]int{true: 1}[r.Bernoulli(a[0].(float64))]}
	}
	message, columns := distributionOf(s)
	if s.ID >= 64 {
		return converted[float64](Numbers[float32](r, message, s.Count, columns...))
	} else if slices.ContainsFunc(s.Values, func(value any) bool { _, is := value.(string); return is }) {
		return Numbers[int64](r, message, s.Count, columns...)
	}
	return Numbers[float64](r, message, s.Count, columns...)
}

func indicesBelow(n int) (indices []int) {
	for i := range n {
		indices = append(indices, i)
	}
	return indices
}

func distributionOf(s step) (message proto.Message, columns []Column) {
	request := new(pb.GetNumbersRequest).ProtoReflect()
	distribution := request.Mutable(request.Descriptor().Fields().ByName(protoreflect.Name(s.Kind))).Message()
	given := map[string]any{}
	for i, value := range s.Arguments {
		field := distribution.Descriptor().Fields().Get(i)
		name := string(field.Name())
		if _, isList := value.([]any); !isList || field.IsList() {
			given[name] = value
		} else if field.Kind() == protoreflect.DoubleKind {
			columns = append(columns, Each(name, each(value, as[float64])))
		} else {
			columns = append(columns, Each(name, each(value, whole)))
		}
	}
	check(protojson.Unmarshal(must(json.Marshal(given)), distribution.Interface()))
	return distribution.Interface(), columns
}

func run(r *Rng, s step) (values any) {
	for _, name := range s.Name {
		r = r.Child(name)
	}
	for range max(1, s.Repeat) {
		values = drawStep(r, s)
	}
	return values
}

func checkCase(t *testing.T, r *Rng, c vectorCase) {
	t.Helper()
	defer r.Close()
	for _, s := range c.Steps {
		// A real prints with just enough digits to tell it from every other.
		if got := fmt.Sprint(run(r, s)); got != fmt.Sprint(s.Values) {
			t.Errorf("%s: %+v gave %s", c.Name, s, got)
		}
	}
	got := []string{r.Token(), r.Commitment(), r.Record(), r.ExportRecord()}
	if err := r.Finish(); err != nil || !slices.Equal(got, []string{c.Token, c.Commitment, c.Record, c.Exported}) {
		t.Errorf("%s: got %q and %v", c.Name, got, err)
	}
}

func TestVectors(t *testing.T) {
	client := startDaemon(t, true).connect(t)
	for _, c := range vectors.Cases {
		checkCase(t, must(Open(t.Context(), must(client.ParseToken(c.Token)))), c)
		checkCase(t, must(Replay(c.Exported)), c)
		if c.Seed != "" {
			checkCase(t, FromSeed(c.Seed), c)
		}
		if got := must(Export(t.Context(), client, c.Record)); got != c.Exported {
			t.Errorf("%s was exported as %s", c.Name, got)
		}
	}
}

func TestDivergenceVectors(t *testing.T) {
	for _, d := range vectors.Divergences {
		base := vectors.Cases[slices.IndexFunc(vectors.Cases, func(c vectorCase) bool { return c.Name == d.Case })]
		steps := slices.Concat(base.Steps[:d.At], d.Insert, base.Steps[d.At+d.Remove:])
		for want, r := range map[*any]*Rng{
			&d.FailsAt:         must(Replay(base.Exported)),
			new(any("finish")): must(ReplayGoingOn(base.Exported)),
		} {
			var at any
			err := Try(func() {
				for i, s := range steps {
					at = float64(i)
					run(r, s)
				}
			})
			if err == nil {
				at, err = "finish", r.Finish()
			}
			if at != *want {
				t.Errorf("%s: failed at %v, not %v", d.Name, at, *want)
			}
			for _, text := range d.Mentions {
				wantError(t, err, ErrDiverged, text)
			}
		}
	}
}

func TestRecordVectors(t *testing.T) {
	for _, bad := range vectors.BadRecords {
		if _, err := Replay(bad.Record); !errors.As(err, new(*randen.Error)) || !strings.Contains(err.Error(), bad.Mentions) {
			t.Errorf("%s: got %v", bad.Name, err)
		}
	}
	for _, saved := range vectors.SameRecords {
		checkCase(t, must(Replay(saved)), vectors.Cases[0])
	}
}
