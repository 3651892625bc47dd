package lan

// Discovery has two datagrams:
//
//	query   "enl", 1, game (8), zeros up to 128 bytes
//	answer  "enl", 2, game (8), rank (16), port (2), key (32), name (0 to 64)

import (
	"crypto/sha256"
	"encoding/binary"
	"net/netip"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/entrain/entrain/transport/udp"
)

const (
	queryMagic  = "enl\x01"
	answerMagic = "enl\x02"

	gameAt, rankAt, portAt, keyAt, nameAt = 4, 12, 28, 30, 62

	maxName   = 64
	querySize = 128 // no answer is longer
)

type gameID [8]byte

func gameIDOf(game string) gameID {
	sum := sha256.Sum256([]byte(game))
	return gameID(sum[:])
}

func query(game gameID) []byte {
	q := make([]byte, querySize)
	copy(q, queryMagic)
	copy(q[gameAt:], game[:])
	return q
}

// An answer describes a host, or a candidate for hosting.
type answer struct {
	game gameID
	rank rank
	port uint16 // 0 from a candidate
	key  udp.PublicKey
	name string
	from netip.Addr // not on the wire
}

func (a answer) hosting() bool { return a.port != 0 }

func (a answer) encode() []byte {
	port := binary.BigEndian.AppendUint16(nil, a.port)
	return slices.Concat([]byte(answerMagic), a.game[:], a.rank[:], port, a.key[:], []byte(a.name))
}

func parseAnswer(b []byte) (answer, bool) {
	if len(b) < nameAt || string(b[:gameAt]) != answerMagic {
		return answer{}, false
	}
	a := answer{
		game: gameID(b[gameAt:]),
		rank: rank(b[rankAt:]),
		port: binary.BigEndian.Uint16(b[portAt:]),
		key:  udp.PublicKey(b[keyAt:]),
		name: string(b[nameAt:]),
	}
	return a, validName(a.name)
}

func validName(name string) bool {
	return len(name) <= maxName && utf8.ValidString(name) && !strings.ContainsFunc(name, unicode.IsControl)
}
