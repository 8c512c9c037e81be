package randen

import (
	"fmt"
	"log/slog"
	"unique"
)

// Session is a [Drawer] whose results are a pure function of its token. It is an immutable,
// comparable value, so asking it twice gives the same answer: for another, take a [Session.Child]
// or use a [Cursor]. No method that makes a session calls the daemon. A malformed session, or the
// zero Session, fails when it draws; it never draws fresh results.
//
// Printing or logging a session shows neither its seed nor its exported key. [Session.Token] does.
type Session struct{ drawer }

// Session returns the session of a seed alone: whoever guesses the seed knows the results.
func (c *Client) Session(seed string) Session {
	return c.bind(identity{kind: kindSeed, root: unique.Make(seed)})
}

// KeyedSession returns the session of a seed and one of the daemon's keys.
func (c *Client) KeyedSession(seed, keyID string) Session {
	return c.bind(identity{kind: kindKeyed, root: unique.Make(seed), keyID: keyID})
}

// ParseToken returns the session of a token. White space around the token is ignored.
func (c *Client) ParseToken(token string) (Session, error) {
	id, err := parseToken(token)
	if err != nil {
		return Session{}, err
	}
	return c.bind(id), nil
}

func (c *Client) bind(id identity) Session { return Session{drawer{client: c, id: id}} }

// Child returns the independent substream of that name, at draw 0.
func (s Session) Child(name string) Session {
	s.id.path = s.id.path.with(name)
	return s.At(0)
}

// At returns the same substream at another draw.
func (s Session) At(draw uint64) Session {
	s.id.draw, s.id.pastLastDraw = draw, false
	return s
}

// Trivium returns the session on the Trivium generator, to cross-check a simulation. Only a
// session of a seed alone allows it.
func (s Session) Trivium() Session {
	s.id.trivium = true
	return s
}

// Skip returns a Drawer of the session's results from position n on: bytes for Bytes, Reader and
// Source, else values. Slices join up whatever their sizes.
func (s Session) Skip(n uint64) Drawer {
	s.offset = n
	return s.drawer
}

// Path returns the names that lead from the root to the session.
func (s Session) Path() []string { return s.id.path.parts() }

// Draw returns the session's draw number.
func (s Session) Draw() uint64 { return s.id.draw }

// KeyID returns the id of the session's key, or "" if it names none.
func (s Session) KeyID() string { return s.id.keyID }

// Validate tells why the session is malformed, or returns nil.
func (s Session) Validate() error { return s.id.check() }

// Token returns the session on one line, or "" if it is malformed. A token that starts with
// "randen1.keyed." is safe to log; any other tells its reader every result.
func (s Session) Token() string {
	if s.Validate() != nil {
		return ""
	}
	return formatToken(s.id)
}

// String describes the session without its seed or exported key.
func (s Session) String() string {
	kind := s.id.kind
	if s.id.keyID != "" && s.Validate() == nil {
		kind += " " + s.id.keyID
	}
	if s.id.trivium {
		kind += " trivium"
	}
	return fmt.Sprintf("randen.Session(%s, path %q, draw %d)", kind, s.Path(), s.id.draw)
}

// LogValue gives package slog what String gives.
func (s Session) LogValue() slog.Value { return slog.StringValue(s.String()) }
