package randen

import (
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf8"
	"unique"

	pb "github.com/randend/randend/client/go/randenv1"
)

const (
	maxTextBytes = 1024
	maxPathParts = 64
	keyIDDigits  = 16
	nodeKeyBytes = 32
)

// The kinds of root, as a token names them.
const (
	kindSeed     = "seed"
	kindKeyed    = "keyed"
	kindExported = "secret"
)

// identity is all that decides a session's results.
type identity struct {
	kind string
	// The seed or the exported key. A handle compares by value but prints as an address, even in
	// a caller's unexported field, where fmt calls no method of ours.
	root    unique.Handle[string]
	keyID   string
	path    path
	draw    uint64
	trivium bool
	// A cursor ran out. Wrapping round would repeat draw 0.
	pastLastDraw bool
}

// path is a list in a string, so that sessions are comparable and can't share a slice.
// Each part follows its length.
type path string

func (p path) with(part string) path {
	return p + path(binary.AppendUvarint(nil, uint64(len(part)))) + path(part)
}

func (p path) parts() []string {
	var parts []string
	for p != "" {
		length, n := binary.Uvarint([]byte(p[:min(len(p), binary.MaxVarintLen64)]))
		parts = append(parts, string(p[n:][:length]))
		p = p[n:][length:]
	}
	return parts
}

func (id identity) check() error {
	if err := id.checkRoot(); err != nil {
		return err
	}
	parts := id.path.parts()
	if len(parts) > maxPathParts {
		return invalid("the session's path has %d parts; the limit is %d", len(parts), maxPathParts)
	}
	for i, part := range parts {
		if fault := textFault(part); fault != "" {
			return invalid("part %d of the session's path %s", i, fault)
		}
	}
	if id.trivium && id.kind != kindSeed {
		return invalid("Trivium has an 80-bit key, so its sessions can't be keyed or exported")
	}
	if id.pastLastDraw {
		return invalid("the cursor is past its last draw, 2^64-1")
	}
	return nil
}

func (id identity) checkRoot() error {
	if id.kind == "" {
		return invalid("this is the zero Session; get one from a Client")
	}
	root := id.root.Value()
	if id.kind == kindExported {
		if len(root) != nodeKeyBytes {
			return invalid("the exported key has %d bytes; it must have %d", len(root), nodeKeyBytes)
		}
		return nil
	}
	if root == "" {
		return invalid("the session's seed is empty; draw from the Client for fresh results")
	}
	if fault := textFault(root); fault != "" {
		return invalid("the session's seed %s", fault)
	}
	// The value stays out of the message: a key pasted in by mistake would reach a log.
	if id.kind == kindKeyed &&
		(len(id.keyID) != keyIDDigits || strings.Trim(id.keyID, "0123456789abcdef") != "") {
		return invalid("the session's key id must be %d lower-case hex digits; it has %d bytes",
			keyIDDigits, len(id.keyID))
	}
	return nil
}

func textFault(text string) string {
	if len(text) > maxTextBytes {
		return fmt.Sprintf("has %d bytes; the limit is %d", len(text), maxTextBytes)
	}
	if !utf8.ValidString(text) {
		return "is not UTF-8"
	}
	return ""
}

func (id identity) proto() *pb.Session {
	session := &pb.Session{KeyId: id.keyID, Path: id.path.parts(), Draw: id.draw}
	if id.kind == kindExported {
		session.Root = &pb.Session_Exported{Exported: []byte(id.root.Value())}
	} else {
		session.Root = &pb.Session_Seed{Seed: id.root.Value()}
	}
	if id.trivium {
		session.Generator = pb.Generator_GENERATOR_TRIVIUM
	}
	return session
}
