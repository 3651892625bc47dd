package delta

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session/pace"
	"github.com/entrain/entrain/internal/view/history"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/sim"
)

type (
	world struct {
		Clock  uint32
		Motes  sim.Table[mote]
		Crates sim.Table[crate]
	}
	mote  struct{ X, Speed int32 }
	crate struct {
		Wide [11]int64
		Load []uint16 `net:"max=900"`
		Name string   `net:"max=8"`
	}
)

var plan, errPlan = schema.Compile(sim.Game[world, struct{}]{Name: "yard", Step: func(*world, *sim.Tick[world, struct{}]) {}})

func newStore(t testing.TB) *history.Store {
	if errPlan != nil {
		t.Fatal(errPlan)
	}
	return history.NewStore(plan, pace.Cadence{Rate: 50, SendRate: 20}, false)
}

func churn(w *world, d *rand.Rand, motes, lasting int) {
	w.Clock++
	for id, m := range w.Motes.All() {
		lasting--
		m.X += m.Speed
		switch d.IntN(60) {
		case 0:
			m.Speed = int32(d.IntN(200)-100) * int32(d.IntN(2))
		case 1:
			if lasting < 0 {
				w.Motes.Remove(id)
			}
		case 2:
			w.Motes.Teleport(id)
		}
	}
	for w.Motes.Len() < motes {
		w.Motes.AddFor(sim.Player(d.IntN(3)), mote{X: d.Int32()})
	}
	for _, c := range w.Crates.All() {
		switch d.IntN(30) {
		case 0, 1, 2:
			c.Wide[d.IntN(len(c.Wide))] = int64(d.Uint64()) >> d.IntN(64)
		case 3:
			c.Name = "abcdefgh"[:d.IntN(9)]
		case 4, 5:
			c.Load = append(c.Load[min(len(c.Load), d.IntN(3)):], uint16(d.Uint32()))
		case 6:
			c.Load = make([]uint16, d.IntN(1<<d.IntN(11)))
			for i := range c.Load {
				c.Load[i] = uint16(d.Uint32())
			}
		}
	}
	if w.Crates.Len() < 5 {
		w.Crates.Add(crate{})
	}
}

// A feed is a sender and a receiver, and a link between them that a test can spoil.
type feed struct {
	t        testing.TB
	d        *rand.Rand
	world    *schema.World
	server   *history.Store
	client   *history.Store
	trainer  *Trainer
	encoder  *Encoder
	sender   *Sender
	receiver *Receiver

	motes, budget, spread int
	loss                  float64
	skip                  int  // one snapshot in so many is not sent, or none
	whole                 bool // every row is picked, at full weight
	lasting               int  // how many motes, from the first, are never removed
	leadless              bool // the sender is not told of that

	snapshot  uint64
	sent      map[uint64]map[Key]history.Version
	due       map[uint64][]func() // by snapshot
	posted    uint64
	delivered uint64
	streamAt  uint64
	heard     func(kind byte, data []byte) // of all that the receiver is given, if set
}

func newFeed(t testing.TB, seed uint64) *feed {
	f := &feed{
		t: t, d: rand.New(rand.NewPCG(seed, 0)), server: newStore(t), client: newStore(t), world: plan.NewWorld(),
		budget: 1 << 20, sent: map[uint64]map[Key]history.Version{}, due: map[uint64][]func(){}, heard: func(byte, []byte) {},
	}
	f.trainer, f.encoder, f.receiver = NewTrainer(f.server), NewEncoder(f.server), NewReceiver(f.client, nil)
	f.sender = NewSender(f.trainer, f)
	return f
}

// restCrates makes a world at rest whose rows go as oversize rows, on a small budget.
func (f *feed) restCrates(n int) {
	f.motes, f.budget = -1, 100
	f.world.Begin(1)
	for range n {
		load := make([]uint16, 900)
		for i := range load {
			load[i] = uint16(f.d.Uint32())
		}
		schema.As[world](f.world).Crates.Add(crate{Load: load})
	}
}

func (f *feed) Delivered(mark uint64) bool { return mark <= f.delivered }
func (f *feed) Unsent() int                { return 0 }

func (f *feed) Post(kind wire.Kind, body []byte) uint64 {
	f.posted, f.streamAt, body = f.posted+1, max(f.streamAt, f.arrival()), slices.Clone(body)
	f.due[f.streamAt] = append(f.due[f.streamAt], func() {
		f.heard(byte(kind), body)
		if !deliver(f.receiver, byte(kind), body, 0) {
			f.t.Fatalf("a message of kind %d is malformed", kind)
		}
		f.delivered++
	})
	return f.posted
}

// deliver gives a receiver a message, or for any other kind a piece, and reports whether it was taken.
func deliver(d *Receiver, kind byte, data []byte, snapshot uint64) bool {
	r := bits.NewReader(data)
	switch wire.Kind(kind) {
	case wire.Model:
		d.ReadModel(&r)
	case wire.OversizeRow:
		d.ReadOversizeRow(&r)
	default:
		return d.Read(&r, snapshot)
	}
	return !r.Failed()
}

func (f *feed) arrival() uint64 { return f.snapshot + 1 + uint64(f.d.IntN(f.spread+1)) }

func (f *feed) maybe(do func()) {
	if at := f.arrival(); f.d.Float64() >= f.loss {
		f.due[at] = append(f.due[at], do)
	}
}

func (f *feed) run(snapshots int) {
	for range snapshots {
		f.snapshot++
		for _, do := range f.due[f.snapshot] {
			do()
		}
		tick := f.server.Cadence.Tick(f.snapshot)
		f.world.Begin(tick)
		if f.motes >= 0 {
			churn(schema.As[world](f.world), f.d, f.motes, f.lasting)
		}
		if err := f.world.Settle(tick); err != nil {
			f.t.Fatal(err)
		}
		f.send()
	}
}

func (f *feed) send() {
	const room = 1100 * 8
	snapshot, floor := f.snapshot, f.sender.Floor(f.snapshot)
	for _, l := range f.server.Lanes[f.server.Group:] {
		f.server.CaptureTable(l, f.world, snapshot, floor)
	}
	if f.skip > 0 && f.d.IntN(f.skip) == 0 {
		return
	}
	f.sent[snapshot] = map[Key]history.Version{}
	sampled := f.trainer.Choose(1)
	f.sender.Begin(snapshot, f.trainer.Best())
	for lane := range f.server.Lanes {
		picks, lead := f.pick(lane), 0
		for !f.leadless && lead < len(picks) && picks[lead] == (Pick{int32(lead), FullWeight}) {
			lead++
		}
		f.sender.Select(f.encoder, lane, picks, lead)
	}
	if snapshot == 1 {
		f.sender.Await()
	}
	pieces, _ := f.sender.Write(f.encoder, Limits{First: room / 2, Rest: room, Budget: f.budget})
	for i := range pieces {
		keys, data := pieces[i].Range, slices.Clone(pieces[i].Bits.Bytes())
		if n := pieces[i].Bits.Len(); n > room || i == 0 && n > room/2 {
			f.t.Fatalf("piece %d takes %d bits", i, n)
		}
		f.maybe(func() { f.receive(snapshot, keys, data) })
	}
	if sampled == 0 {
		f.trainer.Sample(f.sender)
	}
}

// pick chooses most rows, and others from time to time, and notes their images.
func (f *feed) pick(lane int) (picks []Pick) {
	l := f.server.Lanes[lane]
	for i, id := range l.Captured.IDs() {
		if t := &f.world.Tables[l.Table]; f.motes < 0 || f.whole || (uint64(id)+f.snapshot/7)%9 != 0 {
			words := make([]int64, l.Width())
			words[len(words)-1] = t.Metas[i].Word()
			f.sent[f.snapshot][Key{lane, id}] = history.Version{Words: words, Tail: l.Form.Pack(words, nil, t.Row(i))}
			picks = append(picks, Pick{Index: int32(i), Weight: uint8(id) | 1})
			if f.whole {
				picks[i].Weight = FullWeight
			}
		}
	}
	return picks
}

func (f *feed) receive(snapshot uint64, keys Range, data []byte) {
	f.heard(pieceKind+byte(snapshot), data)
	r := bits.NewReader(data)
	f.receiver.Keep = f.receiver.Latest
	if f.receiver.Read(&r, snapshot) {
		f.known()
		f.maybe(func() { f.sender.Ack(snapshot, keys) })
	} else if r.Failed() {
		f.t.Fatalf("a piece of snapshot %d is malformed", snapshot)
	}
}

// known checks the rows of the receiver's latest snapshot, and returns how many have their value.
func (f *feed) known() (n int) {
	latest := f.receiver.Latest
	for lane, l := range f.client.Lanes {
		for _, r := range l.Rows {
			r.CatchUp()
			want, sent := f.sent[latest][Key{lane, r.ID}]
			switch {
			case r.At != latest || r.Present&1 == 0:
			case !sent:
				f.t.Fatalf("snapshot %d has row %d, which was not picked", latest, r.ID)
			case r.Known&1 != 0:
				if got := r.Version(latest); !slices.Equal(got.Words, want.Words) || !bytes.Equal(got.Tail, want.Tail) {
					f.t.Fatalf("snapshot %d has row %d as %v, want %v", latest, r.ID, got, want)
				}
				n++
			}
		}
	}
	return n
}

func TestEveryDecodedRowIsTheSendersOnAnyLinkAndAllArriveInTheEnd(t *testing.T) {
	for seed := range uint64(24) {
		f := newFeed(t, seed)
		for d, spell := f.d, 0; spell < 6; spell++ {
			f.motes, f.budget = []int{3, 40, 400}[d.IntN(3)], []int{100, 3000, 1 << 20}[d.IntN(3)]
			f.loss, f.spread = []float64{0, 0, 0.1, 0.5, 1}[d.IntN(5)], []int{0, 0, 3, 12}[d.IntN(4)]
			f.sender.AssumeDelivered(d.IntN(4) == 0)
			f.run(d.IntN(80))
		}
		f.motes, f.budget, f.loss, f.spread = -1, 1<<20, 0, 0
		f.sender.AssumeDelivered(false)
		f.run(40)
		if f.receiver.Latest != f.snapshot-1 || f.known() != len(f.sent[f.snapshot]) {
			t.Fatalf("seed %d: snapshot %d of %d has %d of %d rows", seed, f.receiver.Latest, f.snapshot, f.known(), len(f.sent[f.snapshot]))
		}
	}
}

// A client lets go of an oversize row if no piece lists it for long.
func TestNothingIsCodedAgainstAnOversizeRowThatTheClientMayHaveDropped(t *testing.T) {
	for cut := 0; cut < 100; cut += 20 {
		f := newFeed(t, 1)
		f.restCrates(100) // so many that each waits long for its turn
		f.run(cut)
		f.loss = 1 // of pieces and their acknowledgements; the stream goes on
		f.run(3 * history.Window)
		f.loss = 0
		f.run(400)
		if f.known() != len(f.sent[f.snapshot]) {
			t.Fatalf("with pieces lost after snapshot %d, %d of %d rows came", cut, f.known(), len(f.sent[f.snapshot]))
		}
	}
}

// pieceKind and what is above it stand for pieces, by snapshot.
const pieceKind = 4

// The input is what a receiver is given: each a kind, two bytes of length, and the data.
func FuzzReceiver(f *testing.F) {
	for seed := range uint64(4) {
		var script []byte
		feed := newFeed(f, seed)
		feed.motes, feed.loss, feed.budget = 4, 0.1, 300<<seed
		feed.heard = func(kind byte, data []byte) {
			script = append(append(script, kind, byte(len(data)), byte(len(data)>>8)), data...)
		}
		feed.run(16)
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script []byte) {
		store := newStore(t)
		d := NewReceiver(store, noMeter{})
		for len(script) >= 3 {
			kind, data := script[0], script[3:min(len(script), 3+int(script[1])+int(script[2])<<8)]
			script, d.Keep = script[3+len(data):], d.Latest
			deliver(d, kind, data, max(uint64(kind), pieceKind+1)-pieceKind)
			checkUsable(t, store, d.Latest)
		}
	})
}

// checkUsable checks what a view relies on: rows are in order, and their versions can be read.
func checkUsable(t *testing.T, store *history.Store, snapshot uint64) {
	for _, l := range store.Lanes {
		var last core.ID
		for _, r := range l.Rows {
			if r.ID <= last || r.Known != 0 && r.Empty() || !r.Empty() && len(r.Version(snapshot).Words) != l.Width() {
				t.Fatalf("after row %d comes %+v", last, r)
			}
			last = r.ID
		}
	}
}
