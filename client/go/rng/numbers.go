package rng

import (
	"encoding/binary"
	"encoding/json"
	"sync"
	"unsafe"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	randen "github.com/randend/randend/client/go"
	pb "github.com/randend/randend/client/go/randenv1"
)

// Number returns one value of any distribution, given as its message, such as
// &randenv1.GetNumbersRequest_Poisson{Mean: new(4.0)}. T is int64 for whole numbers, and float64 or
// float32 for others.
func Number[T randen.Number](r *Rng, distribution proto.Message) T {
	switch distribution.(type) {
	case *pb.GetNumbersRequest_Dirichlet, *pb.GetNumbersRequest_Multinomial,
		*pb.GetNumbersRequest_MultivariateNormal:
		check(invalid("a value of %T is a vector; draw it with Numbers", distribution))
	}
	return Numbers[T](r, distribution, 1)[0]
}

// Numbers returns count values of a distribution, as one draw. Vectors come one after another.
func Numbers[T randen.Number](r *Rng, distribution proto.Message, count int, each ...Column) (values []T) {
	result := "integers"
	switch any(T(0)).(type) {
	case float64:
		result = "reals"
	case float32:
		result = "singles"
	}
	kind, known := must(distributionKinds())[distributionKey{proto.MessageName(distribution), result}]
	if !known || !distribution.ProtoReflect().IsValid() {
		check(invalid("%T is no distribution of %T; whole numbers are int64, and others float64 or float32",
			distribution, T(0)))
	}
	r.draw(kind, count, func(data []byte) {
		values = make([]T, len(data)/int(unsafe.Sizeof(T(0))))
		must(binary.Decode(data, binary.LittleEndian, values))
	}, argumentsOf(distribution.ProtoReflect(), each)...)
	return values
}

// Column is a parameter that differs from value to value.
type Column struct {
	parameter string
	reals     []float64
	// This is nil unless the entries are whole numbers, which will do for a real parameter too.
	integers []int64
}

// Each copies a parameter, named as in the proto, that has an entry for each value to be drawn.
func Each[T int | randen.Number](parameter string, values []T) Column {
	column := Column{parameter: parameter, reals: converted[float64](values)}
	switch any(T(0)).(type) {
	case int, int64:
		column.integers = converted[int64](values)
	}
	return column
}

func converted[To, From int | randen.Number](values []From) []To {
	all := make([]To, len(values))
	for i, value := range values {
		all[i] = To(value)
	}
	return all
}

// argumentsOf lists a distribution's parameters, which a call has in the order of the message.
func argumentsOf(message protoreflect.Message, each []Column) []argument {
	fields := message.Descriptor().Fields()
	arguments := make([]argument, fields.Len())
	for i := range arguments {
		switch field := fields.Get(i); {
		case !message.Has(field):
		case field.IsList():
			list := message.Get(field).List()
			vector := make([]float64, list.Len())
			for j := range vector {
				vector[j] = list.Get(j).Float()
			}
			arguments[i] = floats(vector)
		case field.Kind() == protoreflect.DoubleKind:
			arguments[i] = float(message.Get(field).Float())
		default:
			arguments[i] = integer(message.Get(field).Int())
		}
	}
	for _, column := range each {
		field := fields.ByName(protoreflect.Name(column.parameter))
		if field == nil || field.IsList() {
			check(invalid("%s has no parameter %q that is one number", message.Descriptor().Name(), column.parameter))
		} else if arguments[field.Index()].kind != 0 {
			check(invalid("the parameter %q is given twice", column.parameter))
		}
		if field.Kind() == protoreflect.DoubleKind || column.integers == nil {
			arguments[field.Index()] = floats(column.reals)
		} else {
			data := must(binary.Append(nil, binary.LittleEndian, column.integers))
			arguments[field.Index()] = argument{kind: typeIntegers, data: data}
		}
	}
	return arguments
}

type distributionKey struct {
	message protoreflect.FullName
	result  string
}

// distributionKinds gives the kind of each distribution's message, for each type of result it has.
var distributionKinds = sync.OnceValues(func() (map[distributionKey]uint64, error) {
	table, err := callForText("rng_kinds")
	if err != nil {
		return nil, err
	}
	var kinds []struct {
		ID           uint64
		Name, Result string
	}
	err = json.Unmarshal([]byte(table), &kinds)
	all := map[distributionKey]uint64{}
	fields := new(pb.GetNumbersRequest).ProtoReflect().Descriptor().Oneofs().ByName("distribution").Fields()
	for _, kind := range kinds {
		if field := fields.ByName(protoreflect.Name(kind.Name)); field != nil {
			all[distributionKey{field.Message().FullName(), kind.Result}] = kind.ID
		}
	}
	return all, err
})
