package randen

import "google.golang.org/grpc"

// Conn returns the client's connection, for the generated stubs. Their calls are not retried.
func (c *Client) Conn() grpc.ClientConnInterface { return c.conn }
