package host

import (
	"crypto/sha256"
	"time"

	"github.com/entrain/entrain/transport"
)

// standInMark starts a stand-in, and no real hello.
const standInMark = "Ex"

// longHello returns a hello if the room's node has to be sent it, and otherwise nil.
func longHello(hello []byte) []byte {
	if len(hello) <= transport.MaxHello {
		return nil
	}
	return hello
}

// standIn returns what a client is to dial with in place of a hello that is too long for
// a transport's handshake, or nil if it fits. Only one who knows the hello can make it.
func standIn(hello []byte) []byte {
	if longHello(hello) == nil {
		return nil
	}
	sum := sha256.Sum256(hello)
	return append([]byte(standInMark), sum[:]...)
}

// longHellos holds each long hello between a client's join and its dial, in
// at most about 80 MB. A client whose hello has gone joins again.
type longHellos struct{ byStandIn recent[string, []byte] }

func (l *longHellos) add(hello []byte, now time.Time) {
	if key := standIn(hello); key != nil {
		l.byStandIn.keep(string(key), hello, now, arriveWithin)
	}
}

// expand returns the hello that a client means, or false if that is no longer here.
func (l *longHellos) expand(dialled []byte) ([]byte, bool) {
	if len(dialled) != len(standInMark)+sha256.Size || string(dialled[:len(standInMark)]) != standInMark {
		return dialled, true
	}
	return l.byStandIn.get(string(dialled), time.Now())
}
