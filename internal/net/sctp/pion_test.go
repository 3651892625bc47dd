package sctp

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pion/logging"
	pion "github.com/pion/sctp"

	"github.com/entrain/entrain/internal/net/mempipe"
)

const (
	maxMessage = 3000
	oneWay     = 40 * time.Millisecond
)

// A link joins an Association to Pion's, on the virtual clock.
type link struct {
	*testing.T
	pipe   *mempipe.Conn
	peer   *pion.Association
	stream *pion.Stream

	mu sync.Mutex
	recorder
	a        *Association
	err      error
	random   *rand.Rand
	loss     float64
	packets  int
	controls int      // packets without a message that a has sent
	lastSack []byte   // the value of Pion's latest
	read     []string // by Pion
}

// linked runs f once the handshake is over. The association's TSNs are about to wrap.
func linked(t *testing.T, f func(l *link)) {
	synctest.Test(t, func(t *testing.T) {
		l := &link{T: t, a: NewAssociation(maxMessage), random: rand.New(rand.NewPCG(1, 2))}
		l.a.out = newSender(math.MaxUint32 - 20)
		l.pipe = mempipe.New(func(packet []byte) { l.locked(func() { l.carry(packet, l.receive) }) })
		defer time.Sleep(time.Second)
		defer l.pipe.Close()
		var err error
		l.peer, err = pion.ClientWithOptions(pion.WithNetConn(l.pipe), pion.WithLoggerFactory(&logging.DefaultLoggerFactory{Writer: io.Discard}))
		if err != nil {
			t.Fatal(err)
		}
		defer l.peer.Close()
		l.stream = l.open(0)
		go func() {
			for buf := make([]byte, maxMessage); ; {
				n, protocol, err := l.stream.ReadSCTP(buf)
				if err != nil {
					return
				}
				l.locked(func() { l.read = append(l.read, describe(Message{buf[:n], protocol == pion.PayloadTypeWebRTCString})) })
			}
		}()
		f(l)
		l.setLoss(1)
	})
}

func (l *link) open(id uint16) *pion.Stream {
	s, err := l.peer.OpenStream(id, pion.PayloadTypeWebRTCBinary)
	if err != nil {
		l.Fatal(err)
	}
	s.SetReliabilityParams(true, pion.ReliabilityTypeRexmit, 0)
	return s
}

func (l *link) locked(f func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f()
}

func (l *link) carry(packet []byte, deliver func([]byte)) {
	packet = bytes.Clone(packet)
	l.packets++ // the extra nanoseconds keep packets of one instant in order
	if l.random.Float64() >= l.loss {
		time.AfterFunc(oneWay+time.Duration(l.packets), func() { l.locked(func() { deliver(packet) }) })
	}
}

func (l *link) transmit(packet []byte) {
	if len(packet) > MaxPacket {
		l.Errorf("a packet has %d bytes", len(packet))
	}
	l.carry(packet, l.pipe.Deliver)
}

func (l *link) receive(packet []byte) {
	if packet[12] == 3 {
		l.lastSack = packet[16:]
	}
	if l.err == nil {
		l.err = l.a.Receive(time.Now(), packet, &l.recorder)
		l.settle()
	}
}

func (l *link) settle() {
	for l.a.Owes(time.Now()) {
		l.controls++
		l.transmit(l.a.AppendControl(nil))
	}
}

func (l *link) send(m Message) {
	l.locked(func() {
		for offset := 0; offset < len(m.Data); {
			var packet []byte
			packet, offset = l.a.AppendData(nil, m, offset)
			l.transmit(packet)
		}
	})
}

func (l *link) write(data []byte, protocol pion.PayloadProtocolIdentifier) {
	if _, err := l.stream.WriteSCTP(data, protocol); err != nil {
		l.Fatal(err)
	}
}

// pass lets time go by, and the association's timers run.
func (l *link) pass(d time.Duration) {
	for ; d > 0; d -= 250 * time.Millisecond {
		time.Sleep(min(d, 250*time.Millisecond))
		l.locked(func() {
			l.a.Tick(time.Now())
			l.settle()
		})
	}
	synctest.Wait()
}

func (l *link) setLoss(loss float64) { l.locked(func() { l.loss = loss }) }

// play sends count messages of a size each way, 50 a second.
func (l *link) play(count, size int) {
	for i := range count {
		data := fmt.Appendf(nil, "%*d", size, i)
		l.send(Message{Data: data})
		l.write(data, pion.PayloadTypeWebRTCBinary)
		l.pass(20 * time.Millisecond)
	}
}

func TestMessagesOfEverySizeCrossBothWays(t *testing.T) {
	linked(t, func(l *link) {
		var want []string
		for size := 1; size <= maxMessage; size += 1 + size/1300*99 {
			m := Message{make([]byte, size), size%2 == 0}
			for i := range m.Data {
				m.Data[i] = byte(size + i*7)
			}
			want = append(want, describe(m))
			l.send(m)
			l.write(m.Data, map[bool]pion.PayloadProtocolIdentifier{true: pion.PayloadTypeWebRTCString, false: pion.PayloadTypeWebRTCBinary}[m.Text])
			l.pass(30 * time.Millisecond)
		}
		l.pass(time.Second)
		if !slices.Equal(l.read, want) || !slices.Equal(l.messages, want) || l.err != nil {
			l.Errorf("of %d messages, Pion read %d and sent %d: %v", len(want), len(l.read), len(l.messages), l.err)
		}
	})
}

func TestSacksTravelWithMessages(t *testing.T) {
	linked(t, func(l *link) {
		before := l.controls
		l.play(500, 60)
		if n := l.controls - before; n > 0 {
			l.Errorf("%d packets held no message", n)
		}
		l.pass(time.Second)
		if n := l.peer.BufferedAmount(); n > 0 {
			l.Errorf("Pion waits for %d bytes to be acknowledged", n)
		}
	})
}

func TestAPeerThatIsSentNothingIsNotHeldBack(t *testing.T) {
	linked(t, func(l *link) {
		for range 100 {
			l.write(make([]byte, 1000), pion.PayloadTypeWebRTCBinary)
		}
		time.Sleep(10 * 2 * oneWay) // for slow start
		synctest.Wait()
		if len(l.messages) != 100 {
			l.Errorf("%d messages arrived", len(l.messages))
		}
	})
}

func TestLossHoldsNothingBack(t *testing.T) {
	linked(t, func(l *link) {
		l.setLoss(0.2)
		l.play(2000, 300)
		for end, got := range map[string][]string{"Pion": l.read, "the association": l.messages} {
			distinct := len(slices.Compact(slices.Sorted(slices.Values(got))))
			if distinct != len(got) || distinct < 1500 {
				l.Errorf("%s got %d messages, %d of them distinct, want about 1600", end, len(got), distinct)
			}
		}
		if blocks := be.Uint16(l.lastSack[8:]); blocks > 4 {
			l.Errorf("Pion waits for %d gaps", blocks)
		}
	})
}

func TestMessagesArriveAfterAnOutageOfAnyLength(t *testing.T) {
	linked(t, func(l *link) {
		l.setLoss(1)
		for range 70_000 { // more than a SACK can describe
			l.send(Message{Data: []byte("lost")})
		}
		l.pass(3 * time.Second)
		l.setLoss(0)
		l.pass(time.Second)
		l.send(Message{Data: []byte("after")})
		l.pass(time.Second)
		before := l.controls
		l.pass(5 * time.Second)
		if !slices.Equal(l.read, []string{"binary after"}) || l.controls != before {
			l.Errorf("Pion read %q, and was then sent %d packets", l.read, l.controls-before)
		}
	})
}

func TestPionReturnsAHeartbeatAndTakesAnAbort(t *testing.T) {
	linked(t, func(l *link) {
		l.locked(func() { l.transmit(l.a.AppendHeartbeat(nil, []byte("12345678"))) })
		l.pass(time.Second)
		if !slices.Equal(l.messages, []string{"heartbeat 12345678"}) {
			l.Errorf("got %q", l.messages)
		}
		l.locked(func() { l.transmit(l.a.AppendAbort(nil, errOversized)) })
		l.pass(time.Second)
		if _, err := l.stream.Write([]byte("x")); err == nil {
			l.Error("Pion's stream is still open")
		}
	})
}

func TestEveryEndingIsReported(t *testing.T) {
	for name, c := range map[string]struct {
		act  func(l *link)
		want error
	}{
		"abort":        {func(l *link) { l.peer.Abort("bye") }, io.EOF},
		"shutdown":     {func(l *link) { go l.peer.Shutdown(l.Context()) }, io.EOF}, //nolint:errcheck // it ends with the pipe
		"stream reset": {func(l *link) { l.stream.Close() }, io.EOF},
		"other stream": {func(l *link) { _, _ = l.open(2).Write([]byte("x")) }, errOtherChannel},
		"channel open": {func(l *link) { l.write([]byte{3}, pion.PayloadTypeWebRTCDCEP) }, errOtherChannel},
		"long message": {func(l *link) { l.write(make([]byte, maxMessage+1), pion.PayloadTypeWebRTCBinary) }, errOversized},
	} {
		linked(t, func(l *link) {
			c.act(l)
			l.pass(time.Second)
			if !errors.Is(l.err, c.want) || len(l.messages) > 0 {
				l.Errorf("%s: got %v and %d messages, want %v", name, l.err, len(l.messages), c.want)
			}
		})
	}
}
