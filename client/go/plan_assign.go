package randen

import (
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	pb "github.com/randend/randend/client/go/randenv1"
)

// Arm is one arm of an experiment. Weights need not sum to 1. Renaming an arm moves its units.
type Arm struct {
	Name   string
	Weight float64
}

// planAssign slices by units, as the RPC has no offset.
func planAssign(arms []Arm, units []string) *plan[string] {
	// The daemon would count these positions from the start of a slice.
	for i, unit := range units {
		if unit == "" || !utf8.ValidString(unit) {
			return &plan[string]{err: invalid("units[%d] is empty or not UTF-8", i)}
		}
	}
	sent := make([]*pb.AssignRequest_Arm, len(arms))
	for i, arm := range arms {
		if !utf8.ValidString(arm.Name) {
			return &plan[string]{err: invalid("the name of arms[%d] is not UTF-8", i)}
		}
		sent[i] = &pb.AssignRequest_Arm{Name: arm.Name, Weight: &arm.Weight}
	}
	return &plan[string]{
		count: len(units), itemBytes: 4,
		fit: func(done int) int { return unitsThatFit(units[done:], len(arms)) },
		request: func(session *pb.Session, first, count uint64) proto.Message {
			return &pb.AssignRequest{
				Session: session, Units: units[first:][:count], Arms: sent, Packed: true,
			}
		},
		decode: func(from reply, into []string) error {
			positions := make([]int, len(into))
			if err := decodeIndices[int](uint64(len(sent)))(from, positions); err != nil {
				return err
			}
			for i, position := range positions {
				into[i] = sent[position].Name
			}
			return nil
		},
	}
}

// unitsThatFit fills half of the limits on a request's size and work, which leaves room for the
// session and the arms. docs/api.md says how work is counted.
func unitsThatFit(units []string, arms int) int {
	const framingBytes = 5
	bytesLeft, workLeft := maxRequestBytes/2, maxWork/2/max(arms, 1)
	for i, unit := range units {
		bytesLeft -= framingBytes + len(unit)
		workLeft -= 8 + len(unit)/4
		if bytesLeft < 0 || workLeft < 0 {
			return max(i, 1)
		}
	}
	return len(units)
}
