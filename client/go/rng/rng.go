package rng

import (
	"context"
	"runtime"

	"google.golang.org/grpc/codes"

	randen "github.com/randend/randend/client/go"
)

// An Rng's key is the first bytes of its session's child of this name.
const keyChild, keyBytes = "randen.rng", 32

// Rng is one request's generator. Every call gives new values at once, and goes into its record.
//
// Goroutines that share an Rng never get the same values, but a replay needs the same order of
// calls under each name. So give each goroutine a [Rng.Child].
type Rng struct {
	state *state
	name  uint64
}

// state is what an Rng shares with its children. The instance's lock guards it.
type state struct {
	location
	cleanup runtime.Cleanup
}

// location is where an Rng lives. The address is 0 once it is freed.
type location struct {
	in      *instance
	address uint64
}

func (l *location) free() {
	l.in.Lock()
	defer l.in.Unlock()
	l.in.invoke("rng_free", l.address, l.in.result)
	l.address = 0
}

// open returns the Rng that a function of the module makes.
func open(function string, inputs ...any) (*Rng, error) {
	in, err := anyInstance()
	if err != nil {
		return nil, err
	}
	address, err := in.call(function, inputs...)
	in.Unlock()
	if err != nil {
		return nil, err
	}
	s := &state{location: location{in, address}}
	s.cleanup = runtime.AddCleanup(s, func(l location) { l.free() }, s.location)
	return &Rng{state: s}, nil
}

// FromSeed returns the Rng of the session with this seed and no key. It needs no daemon, and is for
// tests: whoever guesses the seed knows the values. It panics if the seed is invalid, such as "".
func FromSeed(seed string) *Rng { return must(open("rng_open_seed", seed, "", []byte(nil))) }

// Open returns the Rng of a session, from its start, so a second one repeats the values of the
// first. It calls the session's daemon only if the session has a key id.
func Open(ctx context.Context, session randen.Session) (*Rng, error) {
	key, err := keyOf(ctx, session)
	if err != nil {
		return nil, err
	}
	defer clear(key)
	return open("rng_open", session.Token(), key)
}

// keyOf returns the key of a session's Rng, or nil if the module can work that out by itself.
func keyOf(ctx context.Context, session randen.Session) ([]byte, error) {
	if err := session.Validate(); err != nil || session.KeyID() == "" {
		return nil, err
	}
	return session.Child(keyChild).Bytes(ctx, keyBytes)
}

// Export adds the Rng's key to a record, from a daemon that admits the client. The result is a
// secret, which replays this Rng and no other.
func Export(ctx context.Context, client *randen.Client, record string) (string, error) {
	token, err := callForText("record_token", record)
	if err != nil {
		return "", err
	}
	session, err := client.ParseToken(token)
	if err != nil {
		return "", err
	}
	key, err := keyOf(ctx, session)
	if err != nil {
		return "", err
	}
	defer clear(key)
	return callForText("record_export", record, key)
}

// Replay returns an Rng that gives the values of an exported record again, with no daemon. A draw
// that differs from the record panics with [ErrDiverged]. Call [Rng.Finish] at the end.
func Replay(exported string) (*Rng, error) { return open("rng_replay", exported, uint64(0)) }

// ReplayGoingOn is [Replay] in which a draw that differs gives its values, and only [Rng.Finish]
// reports it.
func ReplayGoingOn(exported string) (*Rng, error) { return open("rng_replay", exported, uint64(1)) }

// lock returns the Rng's instance, locked, and its address there.
func (r *Rng) lock() (*instance, uint64) {
	if r.state == nil {
		check(invalid("this is the zero Rng; get one from Rngs, Open or FromSeed"))
	}
	in := r.state.in
	if in.Lock(); r.state.address == 0 {
		in.Unlock()
		check(failure(codes.Canceled, "this Rng is closed"))
	}
	return in, r.state.address
}

// Child returns a named part of the Rng, which goes on where it last was. Its values don't depend
// on what other names draw, or when. A name is up to 1,024 bytes of UTF-8.
func (r *Rng) Child(name string) *Rng {
	in, address := r.lock()
	defer in.Unlock()
	return &Rng{r.state, must(in.call("rng_child", address, r.name, name))}
}

// Record returns one line for a log, with the draws so far of the whole Rng, whichever child is
// asked. It is as safe there as the token is.
func (r *Rng) Record() string { return r.text("rng_record", uint64(0)) }

// ExportRecord returns the record with the Rng's key, as [Export] would. That is a secret.
func (r *Rng) ExportRecord() string { return r.text("rng_record", uint64(1)) }

// Token returns the token of the Rng's session. Give other services children of that session.
func (r *Rng) Token() string { return r.text("rng_token") }

// Commitment returns a hash of the key, to publish before a draw. The exported record then proves
// the draw against it.
func (r *Rng) Commitment() string { return r.text("rng_commitment") }

// Finish ends a replay. It returns [ErrDiverged] if a draw diverged, or if recorded draws remain.
func (r *Rng) Finish() error { return Try(func() { r.text("rng_finish") }) }

func (r *Rng) text(function string, flags ...any) string {
	in, address := r.lock()
	defer in.Unlock()
	return must(in.text(function, append([]any{address}, flags...)...))
}

// Close wipes and frees the whole Rng now, whichever child is asked. The garbage collector would do
// that later. Any other use of the Rng or of its children then panics. A nil Rng may be closed too.
func (r *Rng) Close() {
	if r != nil && r.state != nil {
		r.state.cleanup.Stop()
		r.state.free()
	}
}
