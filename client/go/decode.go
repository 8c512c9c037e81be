package randen

import (
	"encoding/binary"
	"math"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	pb "github.com/randend/randend/client/go/randenv1"
)

// reply is the reply of any drawing RPC.
type reply interface {
	proto.Message
	GetMode() pb.Mode
}

// replyIn unwraps a result of Batch or StreamDraw.
func replyIn(r *pb.BatchResponse_Result) (reply, error) {
	if failure := r.GetError(); failure != nil {
		return nil, refusal(codes.Code(failure.Code), failure.Message, failure.Detail)
	}
	for _, held := range []reply{r.GetGetBytes(), r.GetGetNumbers(), r.GetGetTokens(),
		r.GetShuffle(), r.GetSample(), r.GetPermute(), r.GetAssign()} {
		if held.GetMode() != pb.Mode_MODE_UNSPECIFIED {
			return held, nil
		}
	}
	return nil, badReply("has an empty result")
}

// decoder appends the values of a reply.
type decoder[T any] func(values []T, from reply) ([]T, error)

func decodeBytes(values []byte, from reply) ([]byte, error) {
	response, _ := from.(*pb.GetBytesResponse)
	return append(values, response.GetData()...), nil
}

func decodeTokens(values []string, from reply) ([]string, error) {
	response, _ := from.(*pb.GetTokensResponse)
	return append(values, response.GetTokens()...), nil
}

func decodeNumbers[T Number](values []T, from reply) ([]T, error) {
	return unpack(values, from, math.MaxUint64)
}

// decodeIndices refuses a reply with an index that is not below `population`.
func decodeIndices[T int | uint64](population uint64) decoder[T] {
	return func(values []T, from reply) ([]T, error) { return unpack(values, from, population-1) }
}

// decodeAs reads each word of a reply as an index into `meanings`.
func decodeAs[T any](meanings ...T) decoder[T] {
	return func(values []T, from reply) ([]T, error) {
		indices, err := unpack[int](nil, from, uint64(len(meanings)-1))
		for _, index := range indices {
			values = append(values, meanings[index])
		}
		return values, err
	}
}

func packedOf(from reply) *pb.Packed {
	if response, ok := from.(interface{ GetPacked() *pb.Packed }); ok {
		return response.GetPacked()
	}
	return nil
}

// isReal tells floating-point types from integers, whose division rounds a half down to 0.
func isReal[T int | uint64 | Number]() bool { return T(1)/2 != 0 }

// unpack appends the words of a packed reply, none of which may be above `most`.
func unpack[T int | uint64 | Number](values []T, from reply, most uint64) ([]T, error) {
	data, width := packedOf(from).GetData(), int(packedOf(from).GetWidth())
	if width != 4 && width != 8 || len(data)%width != 0 {
		return nil, badReply("has %d bytes of words whose width is %d", len(data), width)
	}
	had, real := len(values), isReal[T]()
	values = slices.Grow(values, len(data)/width)[:had+len(data)/width]
	into := values[had:]
	for i := range into {
		var word uint64
		if width == 4 {
			word = uint64(binary.LittleEndian.Uint32(data[4*i:]))
		} else {
			word = binary.LittleEndian.Uint64(data[8*i:])
		}
		switch {
		case word > most:
			return nil, badReply("has an index above %d", most)
		case !real:
			into[i] = T(word)
		case width == 8:
			into[i] = T(math.Float64frombits(word))
		default:
			into[i] = T(math.Float32frombits(uint32(word)))
		}
	}
	return values, nil
}
