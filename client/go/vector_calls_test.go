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
	if token := from.GetToken(); token != "" {
		session = must(c.ParseToken(token))
	}
	for _, part := range from.Path {
		session = session.Child(part)
	}
	if from.Generator == pb.Generator_GENERATOR_TRIVIUM {
		session = session.Trivium()
	}
	return session.At(from.Draw + session.Draw())
}

func or[T any](given *T, otherwise T) T {
	if given != nil {
		return *given
	}
	return otherwise
}

// call is a draw with the arguments of a vector, to make alone or in a batch.
type call struct {
	run   func() []reflect.Value
	addTo func(*randen.Batch) any
}

// method is a call of a method that Session and Batch both have.
func method(name string, from randen.Drawer, args ...any) call {
	return call{
		func() []reflect.Value { return invoke(from, name, append([]any{ctx}, args...)...) },
		func(b *randen.Batch) any { return invoke(b, name, append([]any{from}, args...)...)[0].Interface() },
	}
}

// callOf needs the response only to know the type of a distribution's values.
func callOf(request, response proto.Message) call {
	session := sessionOf(client, request.(interface{ GetSession() *pb.Session }).GetSession())
	switch r := request.(type) {
	case *pb.GetBytesRequest:
		return method("Bytes", session.Skip(r.Offset), int(*r.Size))
	case *pb.ShuffleRequest:
		size := or(r.Size, uint64(len(r.Items)))
		return method("PermPrefix", session.Skip(r.Offset), size, int(or(r.Count, size-r.Offset)))
	case *pb.SampleRequest:
		name := map[bool]string{false: "Sample", true: "Choices"}[r.WithReplacement]
		if r.Weights != nil {
			return method("Weighted"+name, session.Skip(r.Offset), r.Weights, int(*r.Count))
		}
		return method(name, session.Skip(r.Offset), or(r.Population, uint64(len(r.Items))), int(*r.Count))
	case *pb.GetNumbersRequest:
		if name, parameters := methodOf(r); name != "" && !r.Single && r.Each == nil && r.Units == nil && r.IntegerUnits == nil {
			return method(name, session.Skip(r.Offset), append(parameters, int(or(r.Count, 1)))...)
		}
		return byMessage(r, response)
	case *pb.GetTokensRequest:
		from, text, count := session.Skip(r.Offset), r.GetText(), int(or(r.Count, 1))
		if text == nil {
			return method("UUIDs", from, count)
		} else if text.Symbols != nil {
			return method("Symbols", from, text.Symbols, int(or(text.Length, 32)), count)
		}
		return method("Text", from, or(text.Alphabet, randen.Alphanumeric), int(or(text.Length, 32)), count)
	case *pb.PermuteRequest:
		return method("Permute", session, *r.Size, r.Offset, int(or(r.Count, *r.Size-r.Offset)))
	case *pb.AssignRequest:
		name, arms := "Assign", any(mapped(r.Arms, func(arm *pb.AssignRequest_Arm) randen.Arm {
			return randen.Arm{Name: arm.Name, Weight: arm.GetWeight()}
		}))
		if r.Arms[0].Range != nil {
			name, arms = "AssignRanges", mapped(r.Arms, func(arm *pb.AssignRequest_Arm) randen.Range {
				return randen.Range{Name: arm.Name, From: arm.Range.From, To: *arm.Range.To}
			})
		}
		return method(name, session, append([]any{arms}, mapped(r.Units, func(u string) any { return u })...)...)
	}
	panic(request)
}

func methodOf(r *pb.GetNumbersRequest) (name string, parameters []any) {
	switch d := r.Distribution.(type) {
	case *pb.GetNumbersRequest_Integer_:
		return "Ints", []any{d.Integer.Min, d.Integer.GetMax()}
	case *pb.GetNumbersRequest_Uniform_:
		return "Uniform", []any{d.Uniform.Min, or(d.Uniform.Max, 1)}
	case *pb.GetNumbersRequest_Normal_:
		return "Normal", []any{d.Normal.Mean, or(d.Normal.Stddev, 1)}
	case *pb.GetNumbersRequest_Exponential_:
		return "Exponential", []any{or(d.Exponential.Rate, 1)}
	case *pb.GetNumbersRequest_Bernoulli_:
		return "Bernoulli", []any{d.Bernoulli.GetP()}
	}
	return "", nil
}

func byMessage(r *pb.GetNumbersRequest, response proto.Message) call {
	switch {
	case r.Single:
		return numbers[float32](r)
	case response.(*pb.GetNumbersResponse).Reals != nil:
		return numbers[float64](r)
	case or(r.Count, 1) == 0 && !numbers[int64](r).run()[1].IsNil():
		// No values show no type, but the wrong one is refused.
		return numbers[float64](r)
	}
	return numbers[int64](r)
}

func numbers[T randen.Number](r *pb.GetNumbersRequest) call {
	from, count := sessionOf(client, r.Session).Skip(r.Offset), int(or(r.Count, 1))
	distribution := only(&pb.GetNumbersRequest{Distribution: r.Distribution})
	each := mapped(r.Each, func(column *pb.GetNumbersRequest_Column) randen.Column {
		if column.Integers != nil {
			return randen.Each(column.Parameter, column.Integers)
		}
		return randen.Each(column.Parameter, column.Reals)
	})
	if r.Units != nil {
		return numbersPer[T](sessionOf(client, r.Session), distribution, r.Units, each)
	} else if r.IntegerUnits != nil {
		return numbersPer[T](sessionOf(client, r.Session), distribution, r.IntegerUnits, each)
	}
	return call{
		func() []reflect.Value {
			values, err := randen.Numbers[T](ctx, from, distribution, count, each...)
			return []reflect.Value{reflect.ValueOf(values), reflect.ValueOf(&err).Elem()}
		},
		func(b *randen.Batch) any { return randen.BatchNumbers[T](b, from, distribution, count, each...) },
	}
}

func numbersPer[T randen.Number, U randen.ID](from randen.Session, distribution proto.Message, ids []U,
	each []randen.Column) call {
	return call{
		func() []reflect.Value {
			values, err := randen.NumbersPer[T](ctx, from, distribution, ids, each...)
			return []reflect.Value{reflect.ValueOf(values), reflect.ValueOf(&err).Elem()}
		},
		func(b *randen.Batch) any { return randen.BatchNumbersPer[T](b, from, distribution, ids, each...) },
	}
}

func invoke(receiver any, method string, args ...any) []reflect.Value {
	var values []reflect.Value
	for _, arg := range args {
		values = append(values, reflect.ValueOf(arg))
	}
	return reflect.ValueOf(receiver).MethodByName(method).Call(values)
}
