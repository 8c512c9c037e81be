package randen

import (
	"context"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/randend/randend/client/go/randenv1"
)

// Number is int64 for a distribution of whole numbers, and float64 or float32 for any other.
type Number interface{ int64 | float64 | float32 }

// Numbers returns count values of any distribution, given as its message, such as
// &randenv1.GetNumbersRequest_Poisson{Mean: new(4.0)}. Vectors come one after another.
func Numbers[T Number](ctx context.Context, from Drawer, distribution proto.Message, count int,
	each ...Column) ([]T, error) {
	return numbers[T](alone, from, distribution, job{count: count}, each).run(ctx)
}

// BatchNumbers adds a [Numbers] to the batch.
func BatchNumbers[T Number](b *Batch, from Drawer, distribution proto.Message, count int,
	each ...Column) *Result[T] {
	return numbers[T](b, from, proto.Clone(distribution), job{count: count}, each)
}

// Column is a parameter that differs from value to value.
type Column struct {
	parameter string
	reals     []float64
	integers  []int64
}

// Each copies a parameter, named as in the proto, that has an entry for each value to be drawn.
func Each[T int | Number](parameter string, values []T) Column {
	if !isReal[T]() {
		return Column{parameter: parameter, integers: mapped(values, func(v T) int64 { return int64(v) })}
	}
	return Column{parameter: parameter, reals: mapped(values, func(v T) float64 { return float64(v) })}
}

func (c Column) slice(first, end int) *pb.GetNumbersRequest_Column {
	if c.reals != nil {
		return &pb.GetNumbersRequest_Column{Parameter: c.parameter, Reals: c.reals[first:end]}
	}
	return &pb.GetNumbersRequest_Column{Parameter: c.parameter, Integers: c.integers[first:end]}
}

// distributions maps the message of each to the field that holds it.
var distributions = func() map[protoreflect.FullName]protoreflect.FieldDescriptor {
	all := map[protoreflect.FullName]protoreflect.FieldDescriptor{}
	fields := new(pb.GetNumbersRequest).ProtoReflect().Descriptor().Oneofs().ByName("distribution").Fields()
	for i := range fields.Len() {
		all[fields.Get(i).Message().FullName()] = fields.Get(i)
	}
	return all
}()

// numbers completes a job that has its count, and perhaps units.
func numbers[T Number](b *Batch, from Drawer, distribution proto.Message, j job,
	each []Column) *Result[T] {
	_, single := any(T(0)).(float32)
	request := &pb.GetNumbersRequest{Single: single}
	j.request = request
	field := distributions[proto.MessageName(distribution)]
	if field == nil || !distribution.ProtoReflect().IsValid() {
		j.err = invalid("%T is no distribution, as &randenv1.GetNumbersRequest_Gamma{} is", distribution)
		return add(b, from, j, decodeNumbers[T])
	}
	request.ProtoReflect().Set(field, protoreflect.ValueOfMessage(distribution.ProtoReflect()))
	for _, c := range each {
		if n := len(c.reals) + len(c.integers); n != j.count {
			j.err = invalid("the parameter %q has %d entries, but the count is %d", c.parameter, n, j.count)
		}
		// Whole numbers will do for a parameter that is real.
		parameter := field.Message().Fields().ByName(protoreflect.Name(c.parameter))
		if parameter != nil && parameter.Kind() == protoreflect.DoubleKind && c.integers != nil {
			c.reals, c.integers = mapped(c.integers, func(n int64) float64 { return float64(n) }), nil
		}
		j.each = append(j.each, c)
	}
	return add(b, from, j, func(values []T, from reply) ([]T, error) {
		if element := packedOf(from).GetElement(); element == pb.Packed_ELEMENT_UNSPECIFIED {
			return nil, badReply("doesn't say of what type its numbers are")
		} else if isReal[T]() != (element == pb.Packed_ELEMENT_REAL) {
			return nil, invalid("%T gives no %T; whole numbers are int64, and others float64 or float32",
				distribution, T(0))
		}
		return decodeNumbers(values, from)
	})
}
