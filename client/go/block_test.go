package randen

import (
	"bytes"
	"io"
	"slices"
	"testing"

	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"

	pb "github.com/randend/randend/client/go/randenv1"
)

func TestBlockCodecReadsAnyLayoutInAnyFrames(t *testing.T) {
	codec := blockCodec{encoding.GetCodecV2("proto")}
	decode := func(wire string, frameSize int) (*block, error) {
		var frames mem.BufferSlice
		for frame := range slices.Chunk([]byte(wire), frameSize) {
			frames = append(frames, mem.SliceBuffer(frame))
		}
		b := &block{GetBytesResponse: new(pb.GetBytesResponse)}
		return b, codec.Unmarshal(frames, b)
	}
	for name, wire := range map[string]string{
		"usual":       "\x08\x02\x12\x03abc",
		"reversed":    "\x12\x03abc\x08\x02",
		"a new field": "\x08\x02\x12\x03abc\x18\x01",
	} {
		for frameSize := 1; frameSize <= len(wire); frameSize++ {
			b, err := decode(wire, frameSize)
			data, _ := io.ReadAll(&b.data)
			if err != nil || b.Mode != pb.Mode_MODE_SEEDED || !bytes.Equal(data, []byte("abc")) {
				t.Errorf("%s in frames of %d: got %v, %q, %v", name, frameSize, b.Mode, data, err)
			}
		}
	}
	for _, wire := range []string{"\x08\x02\x12", "\x08\x02\x12\x04abc"} {
		if _, err := decode(wire, 2); err == nil {
			t.Errorf("%q is cut short, but decodes", wire)
		}
	}
}
