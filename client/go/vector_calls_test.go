package randen_test

import (
	"crypto/sha256"
	"encoding/base64"
	"reflect"

	"google.golang.org/protobuf/proto"

	randen "github.com/randend/randend/client/go"
	pb "github.com/randend/randend/client/go/randenv1"
)

// exportedToken stands in for `randen session export`.
func exportedToken(key []byte) string {
	const prefix = "randen1.secret."
	body := "\x00\x00\x00\x00\x20\x00" + string(key) + "\x01\x000"
	sum := sha256.Sum256([]byte(prefix + body))
	return prefix + base64.RawURLEncoding.EncodeToString(append([]byte(body), sum[:4]...))
}

// sessionOf builds a session as a user would. An exported key comes only in a token.
func sessionOf(c *randen.Client, from *pb.Session) randen.Session {
	session := c.Session(from.GetSeed())
	if from.KeyId != "" {
		session = c.KeyedSession(from.GetSeed(), from.KeyId)
	}
	if key := from.GetExported(); key != nil {
		session = must(c.ParseToken(exportedToken(key)))
	}
	for _, part := range from.Path {
		session = session.Child(part)
	}
	if from.Generator == pb.Generator_GENERATOR_TRIVIUM {
		session = session.Trivium()
	}
	return session.At(from.Draw)
}

func or[T any](given *T, otherwise T) T {
	if given != nil {
		return *given
	}
	return otherwise
}

// call is a method that Session and Batch both have, with the arguments of a vector.
type call struct {
	method string
	from   randen.Drawer
	args   []any
}

func callOf(request proto.Message) call {
	session := sessionOf(client, request.(interface{ GetSession() *pb.Session }).GetSession())
	switch r := request.(type) {
	case *pb.GetBytesRequest:
		return call{"Bytes", session.Skip(r.Offset), []any{int(*r.Size)}}
	case *pb.ShuffleRequest:
		size := or(r.Size, uint64(len(r.Items)))
		return call{"PermPrefix", session.Skip(r.Offset), []any{size, int(or(r.Count, size-r.Offset))}}
	case *pb.SampleRequest:
		method := map[bool]string{false: "Sample", true: "Choices"}[r.WithReplacement]
		if r.Weights != nil {
			return call{"Weighted" + method, session.Skip(r.Offset), []any{r.Weights, int(*r.Count)}}
		}
		population := or(r.Population, uint64(len(r.Items)))
		return call{method, session.Skip(r.Offset), []any{population, int(*r.Count)}}
	case *pb.GetNumbersRequest:
		method, parameters := distributionOf(r)
		return call{method, session.Skip(r.Offset), append(parameters, int(or(r.Count, 1)))}
	case *pb.GetTokensRequest:
		count := int(or(r.Count, 1))
		if text := r.GetText(); text != nil {
			alphabet, length := or(text.Alphabet, randen.Alphanumeric), int(or(text.Length, 32))
			return call{"Text", session.Skip(r.Offset), []any{alphabet, length, count}}
		}
		return call{"UUIDs", session.Skip(r.Offset), []any{count}}
	case *pb.PermuteRequest:
		return call{"Permute", session, []any{*r.Size, r.Offset, int(or(r.Count, *r.Size-r.Offset))}}
	case *pb.AssignRequest:
		var arms []randen.Arm
		for _, arm := range r.Arms {
			arms = append(arms, randen.Arm{Name: arm.Name, Weight: *arm.Weight})
		}
		args := []any{arms}
		for _, unit := range r.Units {
			args = append(args, unit)
		}
		return call{"Assign", session, args}
	}
	panic(request)
}

func distributionOf(r *pb.GetNumbersRequest) (method string, parameters []any) {
	switch d := r.Distribution.(type) {
	case *pb.GetNumbersRequest_Integer_:
		return "Ints", []any{d.Integer.Min, *d.Integer.Max}
	case *pb.GetNumbersRequest_Uniform_:
		return "Uniform", []any{d.Uniform.Min, or(d.Uniform.Max, 1)}
	case *pb.GetNumbersRequest_Normal_:
		return "Normal", []any{d.Normal.Mean, or(d.Normal.Stddev, 1)}
	case *pb.GetNumbersRequest_Exponential_:
		return "Exponential", []any{or(d.Exponential.Rate, 1)}
	}
	return "Bernoulli", []any{*r.GetBernoulli().P}
}

func invoke(receiver any, method string, args ...any) []reflect.Value {
	var values []reflect.Value
	for _, arg := range args {
		values = append(values, reflect.ValueOf(arg))
	}
	return reflect.ValueOf(receiver).MethodByName(method).Call(values)
}
