package udp

import (
	"time"

	"github.com/entrain/entrain/internal/net/packetcipher"
	"github.com/entrain/entrain/internal/net/udpsock"
)

const (
	maxHalfOpen  = 4096
	halfOpenLife = 10 * time.Second
)

// A halfOpen is a handshake that the server has answered. It becomes a
// connection when its hello arrives, and only once.
type halfOpen struct {
	session
	init      [longSize]byte
	path      udpsock.Path
	accept    message // sent again if the init comes again
	born      time.Time
	decrypter *packetcipher.Decrypter // made on first use: it is larger than all the rest
}

// halfOpens is a bounded table that forgets its oldest entries. The zero value
// is empty.
type halfOpens struct {
	byAge  []*halfOpen
	byInit map[[longSize]byte]*halfOpen
	byID   map[uint32]*halfOpen // only those that still await their hello
}

func (t *halfOpens) add(h *halfOpen) {
	if t.byID == nil {
		t.byInit, t.byID = map[[longSize]byte]*halfOpen{}, map[uint32]*halfOpen{}
	}
	if len(t.byAge) == maxHalfOpen {
		t.dropOldest()
	}
	t.byAge = append(t.byAge, h)
	t.byInit[h.init], t.byID[h.id] = h, h
}

// promote hands h's keys over to a connection.
func (t *halfOpens) promote(h *halfOpen) (session, *packetcipher.Decrypter) {
	delete(t.byID, h.id)
	s, decrypter := h.session, h.decrypter
	h.session, h.decrypter = session{}, nil
	return s, decrypter
}

func (t *halfOpens) expire(now time.Time) {
	for len(t.byAge) > 0 && now.Sub(t.byAge[0].born) > halfOpenLife {
		t.dropOldest()
	}
	if len(t.byAge) == 0 {
		*t = halfOpens{} // maps never shrink
	}
}

func (t *halfOpens) dropOldest() {
	h := t.byAge[0]
	t.byAge[0], t.byAge = nil, t.byAge[1:]
	delete(t.byInit, h.init)
	if t.byID[h.id] == h {
		delete(t.byID, h.id)
	}
}
