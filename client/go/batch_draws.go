package randen

// Each draw's request is built here, once. A single call of a Drawer uses the same methods, on the
// nil batch `alone`.

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	pb "github.com/randend/randend/client/go/randenv1"
)

// Bytes adds a [Drawer.Bytes].
func (b *Batch) Bytes(from Drawer, n int) *Result[byte] {
	return add(b, from, job{request: &pb.GetBytesRequest{}, count: n}, decodeBytes)
}

// Perm adds a [Drawer.Perm].
func (b *Batch) Perm(from Drawer, n int) *Result[int] {
	draw := from.take()
	skipped := int(min(draw.offset, uint64(max(n, 0))))
	request := &pb.ShuffleRequest{Size: new(uint64(n))}
	return add(b, draw, job{request: request, count: n - skipped}, decodeIndices[int](uint64(n)))
}

// PermPrefix adds a [Drawer.PermPrefix].
func (b *Batch) PermPrefix(from Drawer, n uint64, count int) *Result[uint64] {
	request := &pb.ShuffleRequest{Size: &n}
	return add(b, from, job{request: request, count: count}, decodeIndices[uint64](n))
}

// Sample adds a [Drawer.Sample].
func (b *Batch) Sample(from Drawer, population uint64, count int) *Result[uint64] {
	request := &pb.SampleRequest{Population: &population}
	return add(b, from, job{request: request, count: count}, decodeIndices[uint64](population))
}

// Choices adds a [Drawer.Choices].
func (b *Batch) Choices(from Drawer, population uint64, count int) *Result[uint64] {
	request := &pb.SampleRequest{Population: &population, WithReplacement: true}
	return add(b, from, job{request: request, count: count}, decodeIndices[uint64](population))
}

// WeightedSample adds a [Drawer.WeightedSample].
func (b *Batch) WeightedSample(from Drawer, weights []float64, count int) *Result[int] {
	request := &pb.SampleRequest{Weights: kept(b, weights)}
	return add(b, from, job{request: request, count: count}, decodeIndices[int](uint64(len(weights))))
}

// WeightedChoices adds a [Drawer.WeightedChoices].
func (b *Batch) WeightedChoices(from Drawer, weights []float64, count int) *Result[int] {
	request := &pb.SampleRequest{Weights: kept(b, weights), WithReplacement: true}
	return add(b, from, job{request: request, count: count}, decodeIndices[int](uint64(len(weights))))
}

// Ints adds a [Drawer.Ints].
func (b *Batch) Ints(from Drawer, low, high int64, count int) *Result[int64] {
	of := &pb.GetNumbersRequest_Integer_{Integer: &pb.GetNumbersRequest_Integer{Min: low, Max: &high}}
	return add(b, from, job{request: &pb.GetNumbersRequest{Distribution: of}, count: count}, decodeNumbers[int64])
}

// Uniform adds a [Drawer.Uniform].
func (b *Batch) Uniform(from Drawer, low, high float64, count int) *Result[float64] {
	of := &pb.GetNumbersRequest_Uniform_{Uniform: &pb.GetNumbersRequest_Uniform{Min: low, Max: &high}}
	return add(b, from, job{request: &pb.GetNumbersRequest{Distribution: of}, count: count}, decodeNumbers[float64])
}

// Normal adds a [Drawer.Normal].
func (b *Batch) Normal(from Drawer, mean, stddev float64, count int) *Result[float64] {
	of := &pb.GetNumbersRequest_Normal_{Normal: &pb.GetNumbersRequest_Normal{Mean: mean, Stddev: &stddev}}
	return add(b, from, job{request: &pb.GetNumbersRequest{Distribution: of}, count: count}, decodeNumbers[float64])
}

// Exponential adds a [Drawer.Exponential].
func (b *Batch) Exponential(from Drawer, rate float64, count int) *Result[float64] {
	of := &pb.GetNumbersRequest_Exponential_{Exponential: &pb.GetNumbersRequest_Exponential{Rate: &rate}}
	return add(b, from, job{request: &pb.GetNumbersRequest{Distribution: of}, count: count}, decodeNumbers[float64])
}

// Bernoulli adds a [Drawer.Bernoulli].
func (b *Batch) Bernoulli(from Drawer, p float64, count int) *Result[bool] {
	of := &pb.GetNumbersRequest_Bernoulli_{Bernoulli: &pb.GetNumbersRequest_Bernoulli{P: &p}}
	return add(b, from, job{request: &pb.GetNumbersRequest{Distribution: of}, count: count}, decodeAs(false, true))
}

// Text adds a [Drawer.Text].
func (b *Batch) Text(from Drawer, alphabet string, length, count int) *Result[string] {
	return b.text(from, &pb.GetTokensRequest_Text{Alphabet: &alphabet}, length, count)
}

// Symbols adds a [Drawer.Symbols].
func (b *Batch) Symbols(from Drawer, symbols []string, length, count int) *Result[string] {
	return b.text(from, &pb.GetTokensRequest_Text{Symbols: kept(b, symbols)}, length, count)
}

func (b *Batch) text(from Drawer, text *pb.GetTokensRequest_Text, length, count int) *Result[string] {
	j := job{request: &pb.GetTokensRequest{Kind: &pb.GetTokensRequest_Text_{Text: text}}, count: count}
	alphabet := text.GetAlphabet()
	switch letters := utf8.RuneCountInString(alphabet) + len(text.Symbols); {
	case letters == 0: // The daemon would read no symbols as its default alphabet.
		j.err = invalid("there are no letters to draw from")
	case length < 1 || length > math.MaxInt32:
		j.err = invalid("the length is %d, which is out of range", length)
	case !utf8.ValidString(alphabet):
		j.err = invalid("the alphabet is not UTF-8")
	default:
		text.Length, j.err = new(uint32(length)), checkUTF8("symbols", text.Symbols)
		j.valueBytes = length * len(alphabet+strings.Join(text.Symbols, "")) / letters
	}
	return add(b, from, j, decodeTokens)
}

// UUIDs adds a [Drawer.UUIDs].
func (b *Batch) UUIDs(from Drawer, count int) *Result[string] {
	request := &pb.GetTokensRequest{Kind: &pb.GetTokensRequest_Uuid_{}}
	return add(b, from, job{request: request, count: count, valueBytes: 36}, decodeTokens)
}

// Permute adds a [Session.Permute].
func (b *Batch) Permute(session Session, size, offset uint64, count int) *Result[uint64] {
	request := &pb.PermuteRequest{Size: &size}
	return add(b, session.Skip(offset), job{request: request, count: count}, decodeIndices[uint64](size))
}

// Assign adds a [Session.Assign].
func (b *Batch) Assign(session Session, arms []Arm, units ...string) *Result[string] {
	var sent []*pb.AssignRequest_Arm
	for _, arm := range arms {
		sent = append(sent, &pb.AssignRequest_Arm{Name: arm.Name, Weight: &arm.Weight})
	}
	return b.assign(session, sent, units)
}

// AssignRanges adds a [Session.AssignRanges].
func (b *Batch) AssignRanges(session Session, arms []Range, units ...string) *Result[string] {
	var sent []*pb.AssignRequest_Arm
	for _, arm := range arms {
		places := &pb.AssignRequest_Range{From: arm.From, To: &arm.To}
		sent = append(sent, &pb.AssignRequest_Arm{Name: arm.Name, Range: places})
	}
	return b.assign(session, sent, units)
}

func (b *Batch) assign(session Session, arms []*pb.AssignRequest_Arm, units []string) *Result[string] {
	// The last name, which stays empty, is for a unit in no range.
	names := make([]string, len(arms)+1)
	for i, arm := range arms {
		names[i] = arm.Name
	}
	j := job{request: &pb.AssignRequest{Arms: arms}, count: len(units), units: kept(b, units)}
	j.err = cmp.Or(checkUTF8("arms", names), checkUTF8("units", units))
	return add(b, session, j, decodeAs(names...))
}

func checkUTF8(name string, texts []string) error {
	for i, text := range texts {
		if !utf8.ValidString(text) {
			return invalid("%s[%d] is not UTF-8", name, i)
		}
	}
	return nil
}

// kept copies an argument that a batch holds on to, as its owner may change it before Run.
func kept[T any](b *Batch, argument []T) []T {
	if b == alone {
		return argument
	}
	return slices.Clone(argument)
}
