package randen

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"strconv"
	"strings"
	"unique"
)

// A token is randen1.KIND.BASE64URL. docs/stream-format.md specifies it.
const (
	tokenPrefix   = "randen1"
	checksumBytes = 4
	// Above the longest session: 65 texts of 1,024 bytes, in base64.
	maxTokenBytes = 90_000
)

// The body is a row of fields, each a little-endian 16-bit length and that many bytes.
const (
	fieldGenerator = iota
	fieldKeyID
	fieldRoot
	fieldDraw
	fieldFirstPathPart
)

func checksum(kind string, body []byte) []byte {
	digest := sha256.Sum256(append([]byte(tokenPrefix+"."+kind+"."), body...))
	return digest[:checksumBytes]
}

// formatToken takes an identity that has passed its check.
func formatToken(id identity) string {
	keyID, _ := hex.DecodeString(id.keyID)
	fields := []string{
		fieldKeyID: string(keyID),
		fieldRoot:  id.root.Value(),
		fieldDraw:  strconv.FormatUint(id.draw, 10),
	}
	if id.trivium {
		fields[fieldGenerator] = "trivium"
	}
	var body []byte
	for _, field := range append(fields, id.path.parts()...) {
		body = append(binary.LittleEndian.AppendUint16(body, uint16(len(field))), field...)
	}
	body = append(body, checksum(id.kind, body)...)
	return tokenPrefix + "." + id.kind + "." + base64.RawURLEncoding.EncodeToString(body)
}

func badToken(cause string) (identity, error) {
	return identity{}, invalid("bad session token: %s", cause)
}

func parseToken(token string) (identity, error) {
	token = strings.Trim(token, " \t\n\v\f\r")
	if len(token) > maxTokenBytes {
		return badToken("it is longer than any session")
	}
	prefix, rest, _ := strings.Cut(token, ".")
	kind, encoded, whole := strings.Cut(rest, ".")
	if prefix != tokenPrefix {
		if whole && strings.HasPrefix(prefix, "randen") {
			return badToken("its version is unknown to this release")
		}
		return badToken(`it doesn't start with "randen1."`)
	}
	body, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil || len(body) < checksumBytes {
		return badToken("it is cut short or mistyped")
	}
	body, sum := body[:len(body)-checksumBytes], body[len(body)-checksumBytes:]
	if !bytes.Equal(sum, checksum(kind, body)) {
		return badToken("its checksum is wrong, so it is cut short or mistyped")
	}
	id, err := decodeBody(kind, body)
	// A session has one token. This also keeps "keyed" off a token that is not safe to log.
	if err == nil && formatToken(id) != token {
		return badToken("it is mistyped, or not in its canonical form")
	}
	return id, err
}

func decodeBody(kind string, body []byte) (identity, error) {
	var fields []string
	for len(body) >= 2 {
		// A field that overruns the body comes out short, and so is not canonical.
		end := min(2+int(binary.LittleEndian.Uint16(body)), len(body))
		fields, body = append(fields, string(body[2:end])), body[end:]
	}
	if len(fields) < fieldFirstPathPart || len(fields) > fieldFirstPathPart+maxPathParts {
		return badToken("it has too few or too many fields")
	}
	draw, err := strconv.ParseUint(fields[fieldDraw], 10, 64)
	if err != nil {
		return badToken("its draw is malformed")
	}
	generator := fields[fieldGenerator]
	if generator != "" && generator != "trivium" {
		return badToken("its generator is unknown to this release")
	}
	id := identity{
		kind: kind, root: unique.Make(fields[fieldRoot]), draw: draw, trivium: generator != "",
	}
	if kind == kindKeyed {
		id.keyID = hex.EncodeToString([]byte(fields[fieldKeyID]))
	} else if kind != kindSeed && kind != kindExported {
		return badToken("its kind is unknown to this release")
	}
	for _, part := range fields[fieldFirstPathPart:] {
		id.path = id.path.with(part)
	}
	if fault, ok := errors.AsType[*Error](id.check()); ok {
		return badToken(fault.Message)
	}
	return id, nil
}
