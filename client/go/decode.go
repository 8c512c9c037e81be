package randen

import (
	"encoding/binary"

	pb "github.com/randend/randend/client/go/randenv1"
)

func copyAll[T any](into, from []T) error {
	if len(from) != len(into) {
		return badReply("has %d results, not %d", len(from), len(into))
	}
	copy(into, from)
	return nil
}

func decodeBytes(from reply, into []byte) error {
	response, _ := from.(*pb.GetBytesResponse)
	return copyAll(into, response.GetData())
}

func decodeTokens(from reply, into []string) error {
	response, _ := from.(*pb.GetTokensResponse)
	return copyAll(into, response.GetTokens())
}

// packedData returns a reply's array, which must have count elements of that width.
func packedData(from reply, count, width int) ([]byte, error) {
	var data []byte
	if response, ok := from.(interface{ GetPacked() *pb.Packed }); ok {
		data = response.GetPacked().GetData()
	}
	if len(data) != count*width {
		return nil, badReply("has %d bytes, not %d results of %d", len(data), count, width)
	}
	return data, nil
}

func indexBytes(population uint64) int {
	if population <= 1<<32 {
		return 4
	}
	return 8
}

// decodeIndices returns a decoder whose results are safe to index `population` things with.
func decodeIndices[T int | uint64](population uint64) func(reply, []T) error {
	return func(from reply, into []T) error {
		width := indexBytes(population)
		data, err := packedData(from, len(into), width)
		if err != nil {
			return err
		}
		for i := range into {
			var index uint64
			if width == 4 {
				index = uint64(binary.LittleEndian.Uint32(data[4*i:]))
			} else {
				index = binary.LittleEndian.Uint64(data[8*i:])
			}
			if index >= population {
				return badReply("has an index that is not below %d", population)
			}
			into[i] = T(index)
		}
		return nil
	}
}

// decodeWords returns a decoder of 64-bit numbers.
func decodeWords[T any](convert func(uint64) T) func(reply, []T) error {
	return func(from reply, into []T) error {
		data, err := packedData(from, len(into), 8)
		if err != nil {
			return err
		}
		for i := range into {
			into[i] = convert(binary.LittleEndian.Uint64(data[8*i:]))
		}
		return nil
	}
}
