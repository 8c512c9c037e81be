package randen

import (
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	pb "github.com/randend/randend/client/go/randenv1"
)

// route returns the RPC that takes a request, and an empty reply for it.
func route(request proto.Message) (method string, response reply) {
	switch request.(type) {
	case *pb.GetBytesRequest:
		return pb.RandomService_GetBytes_FullMethodName, new(pb.GetBytesResponse)
	case *pb.ShuffleRequest:
		return pb.RandomService_Shuffle_FullMethodName, new(pb.ShuffleResponse)
	case *pb.SampleRequest:
		return pb.RandomService_Sample_FullMethodName, new(pb.SampleResponse)
	case *pb.GetNumbersRequest:
		return pb.RandomService_GetNumbers_FullMethodName, new(pb.GetNumbersResponse)
	case *pb.GetTokensRequest:
		return pb.RandomService_GetTokens_FullMethodName, new(pb.GetTokensResponse)
	case *pb.PermuteRequest:
		return pb.RandomService_Permute_FullMethodName, new(pb.PermuteResponse)
	case *pb.AssignRequest:
		return pb.RandomService_Assign_FullMethodName, new(pb.AssignResponse)
	}
	panic(fmt.Sprintf("randen: no RPC takes a %T", request))
}

// toDraw wraps a request for a batch.
func toDraw(request proto.Message) *pb.BatchRequest_Draw {
	draw := new(pb.BatchRequest_Draw)
	switch request := request.(type) {
	case *pb.GetBytesRequest:
		draw.Request = &pb.BatchRequest_Draw_GetBytes{GetBytes: request}
	case *pb.ShuffleRequest:
		draw.Request = &pb.BatchRequest_Draw_Shuffle{Shuffle: request}
	case *pb.SampleRequest:
		draw.Request = &pb.BatchRequest_Draw_Sample{Sample: request}
	case *pb.GetNumbersRequest:
		draw.Request = &pb.BatchRequest_Draw_GetNumbers{GetNumbers: request}
	case *pb.GetTokensRequest:
		draw.Request = &pb.BatchRequest_Draw_GetTokens{GetTokens: request}
	case *pb.PermuteRequest:
		draw.Request = &pb.BatchRequest_Draw_Permute{Permute: request}
	case *pb.AssignRequest:
		draw.Request = &pb.BatchRequest_Draw_Assign{Assign: request}
	}
	return draw
}

// fromResult unwraps one result of a batch.
func fromResult(result *pb.BatchResponse_Result) (reply, error) {
	switch result := result.Response.(type) {
	case *pb.BatchResponse_Result_GetBytes:
		return result.GetBytes, nil
	case *pb.BatchResponse_Result_Shuffle:
		return result.Shuffle, nil
	case *pb.BatchResponse_Result_Sample:
		return result.Sample, nil
	case *pb.BatchResponse_Result_GetNumbers:
		return result.GetNumbers, nil
	case *pb.BatchResponse_Result_GetTokens:
		return result.GetTokens, nil
	case *pb.BatchResponse_Result_Permute:
		return result.Permute, nil
	case *pb.BatchResponse_Result_Assign:
		return result.Assign, nil
	case *pb.BatchResponse_Result_Error:
		return nil, &Error{Code: codes.Code(result.Error.Code), Message: result.Error.Message}
	}
	return nil, badReply("has an empty result")
}
