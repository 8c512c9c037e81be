package randen

import (
	"math"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	pb "github.com/randend/randend/client/go/randenv1"
)

const (
	maxTextLength = 65536
	uuidLength    = 36
	// A token's tag and length, at most.
	tokenFramingBytes = 4
)

func planBytes(n int, keyGrade bool) *plan[byte] {
	return &plan[byte]{
		count: n, itemBytes: 1, decode: decodeBytes,
		fit: func(int) int { return maxReplyBytes },
		request: func(session *pb.Session, offset, count uint64) proto.Message {
			return &pb.GetBytesRequest{Session: session, Offset: offset, Size: &count, KeyGrade: keyGrade}
		},
	}
}

// planNumbers takes the distribution from a request that has nothing else.
func planNumbers[T any](count int, convert func(uint64) T, of *pb.GetNumbersRequest) *plan[T] {
	return &plan[T]{
		count: count, itemBytes: 8, decode: decodeWords(convert),
		request: func(session *pb.Session, offset, count uint64) proto.Message {
			return &pb.GetNumbersRequest{
				Session: session, Offset: offset, Count: &count, Packed: true,
				Distribution: of.Distribution,
			}
		},
	}
}

func planInts(low, high int64, count int) *plan[int64] {
	integer := &pb.GetNumbersRequest_Integer{Min: low, Max: &high}
	return planNumbers(count, func(word uint64) int64 { return int64(word) },
		&pb.GetNumbersRequest{Distribution: &pb.GetNumbersRequest_Integer_{Integer: integer}})
}

func planUniform(low, high float64, count int) *plan[float64] {
	uniform := &pb.GetNumbersRequest_Uniform{Min: low, Max: &high}
	return planNumbers(count, math.Float64frombits,
		&pb.GetNumbersRequest{Distribution: &pb.GetNumbersRequest_Uniform_{Uniform: uniform}})
}

func planNormal(mean, stddev float64, count int) *plan[float64] {
	normal := &pb.GetNumbersRequest_Normal{Mean: mean, Stddev: &stddev}
	return planNumbers(count, math.Float64frombits,
		&pb.GetNumbersRequest{Distribution: &pb.GetNumbersRequest_Normal_{Normal: normal}})
}

func planExponential(rate float64, count int) *plan[float64] {
	decay := &pb.GetNumbersRequest_Exponential{Rate: &rate}
	return planNumbers(count, math.Float64frombits,
		&pb.GetNumbersRequest{Distribution: &pb.GetNumbersRequest_Exponential_{Exponential: decay}})
}

func planBernoulli(p float64, count int) *plan[bool] {
	bernoulli := &pb.GetNumbersRequest_Bernoulli{P: &p}
	return planNumbers(count, func(word uint64) bool { return word != 0 },
		&pb.GetNumbersRequest{Distribution: &pb.GetNumbersRequest_Bernoulli_{Bernoulli: bernoulli}})
}

// planTokens takes the kind from a request that has nothing else.
func planTokens(count, tokenBytes int, of *pb.GetTokensRequest) *plan[string] {
	return &plan[string]{
		count: count, itemBytes: tokenFramingBytes + tokenBytes, decode: decodeTokens,
		request: func(session *pb.Session, offset, count uint64) proto.Message {
			return &pb.GetTokensRequest{Session: session, Offset: offset, Count: &count, Kind: of.Kind}
		},
	}
}

func planText(alphabet string, length, count int) *plan[string] {
	if length < 1 || length > maxTextLength {
		err := invalid("the length is %d; it must be from 1 to %d", length, maxTextLength)
		return &plan[string]{err: err}
	}
	if !utf8.ValidString(alphabet) {
		return &plan[string]{err: invalid("the alphabet is not UTF-8")}
	}
	widest := 1
	for _, letter := range alphabet {
		widest = max(widest, utf8.RuneLen(letter))
	}
	text := &pb.GetTokensRequest_Text{Length: new(uint32(length)), Alphabet: &alphabet}
	return planTokens(count, length*widest,
		&pb.GetTokensRequest{Kind: &pb.GetTokensRequest_Text_{Text: text}})
}

func planUUIDs(count int) *plan[string] {
	return planTokens(count, uuidLength,
		&pb.GetTokensRequest{Kind: &pb.GetTokensRequest_Uuid_{Uuid: &pb.GetTokensRequest_Uuid{}}})
}
