// Package randen is the client of randend, a daemon that serves randomness over gRPC.
//
// A [Client] draws fresh results, which nobody can predict or repeat. A [Session] draws results
// that are a pure function of its token, in every language and on every replica. Its [Cursor]
// gives each call the next draw. All three are a [Drawer]:
//
//	client, err := randen.NewClient("unix:/run/randen/socket")
//	nonce, err := client.Bytes(ctx, 16)
//
//	root, err := client.OpenSession(ctx)
//	session := root.Child("request-81")
//	slog.Info("dealing", "token", session.Token())
//	err = randen.Shuffle(ctx, session.Cursor(), deck)
//
// A result may take up to 16 GiB. Calls are retried while the daemon is away or overloaded, which
// changes no session's results. Everything but a [Source] and a [Batch] is safe for concurrent use.
package randen
