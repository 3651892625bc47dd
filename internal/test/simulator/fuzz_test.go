package simulator

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/transport"
)

// A bout is a match of the zoo on perfect links, with a client whose connection is forged.
type bout struct {
	*run
	forged *actor
	// The next packet in each direction has these bits flipped, counting from its end.
	up, down []byte
}

func newBout(variant uint8) *bout {
	b := &bout{run: newRun(uint64(variant), Options{})}
	b.healed = true
	b.open(script{game: zooGame, rate: 20, config: driver.ServerConfig{
		Mode: int(variant % 4), Seed: 1, Setup: []byte{variant / 4 % 8}, InsecureRevealState: true,
	}})
	b.forged = b.join(variant >= 224, garbler, wire.Secret{})
	b.forged.trickAt = math.MaxInt64
	b.forged.client.Link.Conn = forgery{b.forged.client.Link.Conn, b}
	return b
}

type forgery struct {
	transport.Conn
	*bout
}

func flip(packet []byte, mask *[]byte) {
	for i, b := range (*mask)[:min(len(*mask), len(packet))] {
		packet[len(packet)-1-i] ^= b
	}
	*mask = nil
}

func (f forgery) Send(now time.Time, packets [][]byte) error {
	flip(packets[0], &f.up)
	return f.Conn.Send(now, packets)
}

func (f forgery) Receive(now time.Time, into []transport.Packet) (int, error) {
	n, err := f.Conn.Receive(now, into)
	if n > 0 {
		flip(into[0].Data, &f.down)
	}
	return n, err
}

// perform carries out a script of forgeries from one end, and plays on after each.
// One is a kind, a length, and so many bytes.
func (b *bout) perform(script []byte, flips *[]byte, end func() *session.Link) {
	for steps := 0; len(script) >= 2 && steps < 12 && !b.forged.gone; steps++ {
		kind, data := script[0], script[2:min(len(script), 2+int(script[1]))]
		script = script[2+len(data):]
		switch l := end(); {
		case kind%4 == 0:
			*flips = data
		case l == nil || len(data) == 0:
		case kind%4 == 1: // a whole packet
			_ = l.Conn.Send(b.wall(), [][]byte{append([]byte{}, data...)})
		case kind%4 == 2: // a body under a true header
			l.Begin(&l.W, b.now, 0)
			l.W.Flag(true)
			l.W.Raw(data)
			_ = l.Conn.Send(b.wall(), [][]byte{l.W.Bytes()})
		default:
			l.Post(wire.Kind(kind/4%32), data)
		}
		b.forged.act()
		b.play(b.now + 100*ms)
	}
	b.play(b.now + 300*ms)
}

func addForgeries(f *testing.F, kinds ...wire.Kind) {
	d := rand.NewChaCha8([32]byte{})
	for variant := range uint8(32) {
		for i, kind := range kinds {
			noise := make([]byte, 1+d.Uint64()%24)
			_, _ = d.Read(noise)
			script := append([]byte{byte(i % 3), byte(len(noise))}, noise...)
			if int(variant)/4 == i%8 {
				f.Add(variant, uint8(i), append(append(script, byte(kind)*4+3, byte(len(noise))), noise...))
			}
		}
	}
}

func FuzzAHostileServerCannotCrashAClient(f *testing.F) {
	addForgeries(f, wire.Welcome, wire.Announcement, wire.Model, wire.OversizeRow, wire.State, wire.Seal, wire.Preview, wire.Stale, wire.Evidence, wire.Level)
	f.Fuzz(func(t *testing.T, variant, wait uint8, script []byte) {
		b := newBout(variant)
		b.play(time.Duration(wait%8) * 100 * ms)
		b.perform(script, &b.down, func() *session.Link {
			if p := b.forged.peer(); p != nil {
				return &p.Link
			}
			return nil
		})
		if b.err != nil {
			t.Fatal(b.err)
		}
	})
}

func FuzzAHostileClientHarmsNoOneElse(f *testing.F) {
	addForgeries(f, wire.Ready, wire.Command, wire.Sync, wire.Synced, wire.Diagnosis)
	f.Fuzz(func(t *testing.T, variant, wait uint8, script []byte) {
		b := newBout(variant)
		bystander := b.join(false, honest, wire.Secret{})
		b.play(time.Duration(wait%8) * 100 * ms)
		b.perform(script, &b.up, func() *session.Link { return b.forged.client.Link })
		b.heal()
		if b.err != nil || !bystander.settled {
			t.Fatalf("the bystander has not converged: %v", b.err)
		}
	})
}

// Each number in each message and packet gets its turn to be 2^31-1, after others that are small.
func TestAHugeCountAllocatesLittle(t *testing.T) {
	for variant := range uint8(4) {
		b := newBout(variant)
		b.play(time.Second)
		v := b.forged.viewer.Viewer
		for kind := range wire.Evidence + 2 {
			for n := range 4 * 40 {
				var w bits.Writer
				w.Low([]uint64{math.MaxUint64, 0x5555555555555555}[n%2], uint(n/4))
				[]func(uint64){w.Wide, w.Uint}[n/2%2](math.MaxInt32)
				r := bits.NewReader(w.Bytes())
				wantLittleAllocated(t, fmt.Sprintf("mode %d, kind %d, %x", variant, kind, w.Bytes()), func() {
					if kind > wire.Evidence {
						v.Packet(&r, 0)
					} else {
						v.Message(kind, &r, 0)
					}
				})
			}
		}
	}
}

func wantLittleAllocated(t *testing.T, what string, f func()) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	if after.TotalAlloc-before.TotalAlloc >= 64<<10 {
		t.Errorf("%s: %d bytes were allocated", what, after.TotalAlloc-before.TotalAlloc)
	}
}
