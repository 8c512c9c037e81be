// Package rng gives each request a generator of its own, whose record replays it.
//
// An [Rng] takes a key of 32 bytes from the daemon, and draws in this process:
//
//	rngs := rng.NewRngs(client) // once, at start
//
//	r, err := rngs.Next(ctx) // for each request
//	if err != nil {
//		return err
//	}
//	defer r.Close()
//	roll := r.Int(1, 6)
//	rng.Shuffle(r.Child("deck"), deck)
//	slog.Info("dealt", "record", r.Record())
//
// [Export] adds the key to a record, and [Replay] then gives the same values with no daemon, in
// any of the clients' languages. A unit test needs only [FromSeed].
//
// As in math/rand/v2, a draw returns no error, and panics if its arguments are invalid. So does a
// draw that diverges in a replay, whose stack trace then leads to the line. [Try] turns both into
// errors. Everything is safe for concurrent use.
//
// The draws are made by the daemon's own code, compiled to WebAssembly, so there is no cgo.
package rng
