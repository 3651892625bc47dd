package input

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/sim"
)

type controls struct {
	Move int8 `net:"min=-5,max=5"`
	Aim  int  `net:"hold"`
	Fire bool `net:"press"`
}

// A pair is both ends of a stream of inputs. tick is the last that has been made.
type pair struct {
	*testing.T
	intent *Intent
	source *Source
	queue  *Queue
	tick   uint64
}

func newPair(t *testing.T, tick uint64) *pair {
	plan, err := schema.Compile(sim.Game[struct{ N int }, controls]{
		Name: "test", Step: func(*struct{ N int }, *sim.Tick[struct{ N int }, controls]) {},
	})
	if err != nil {
		t.Fatal(err)
	}
	rules := Rules{Plan: plan.Input, Rate: 60, Horizon: 94, ViewTimes: true}
	return &pair{t, NewIntent(plan.Input), NewSource(rules), NewQueue(rules), tick}
}

func (p *pair) set(c controls) { p.intent.Set(schema.RefOf(&c), p.viewTime()) }

func (p *pair) viewTime() core.ViewTime {
	return core.ViewTime{At: p.tick * core.Subticks, Behind: uint8(p.tick % 3)}
}

// next gives the next tick an input, and returns the batch that would then be sent.
func (p *pair) next(c controls) []byte {
	p.tick++
	p.set(c)
	p.source.Make(p.tick, p.intent, p.viewTime(), 0)
	var w bits.Writer
	p.source.Write(&w, 0, false, 8000)
	return w.Bytes()
}

func (p *pair) deliver(batch []byte, now uint64) Arrival {
	p.Helper()
	r := bits.NewReader(batch)
	got, ok := p.queue.Read(new(Batch), &r, now)
	if !ok {
		p.Fatalf("a batch was refused at tick %d", now)
	}
	return got
}

func (p *pair) take(tick uint64) (c controls, viewTime core.ViewTime, onTime bool) {
	words := make([]int64, 3)
	viewTime, onTime = p.queue.Take(tick, words)
	return controls{int8(words[0]), int(words[1]), words[2] == 1}, viewTime, onTime
}

func TestAnyChangeIsReadAsWritten(t *testing.T) {
	values := []int64{0, 1, -1, 2, 32, -33, 64, 65, 1 << 15, -1 << 40, math.MaxInt64, math.MinInt64}
	for _, from := range values {
		for _, to := range values {
			var w bits.Writer
			WriteChange(&w, []int64{from, 7}, []int64{to, 7})
			r, words := bits.NewReader(w.Bytes()), []int64{from, 7}
			ReadChange(&r, words)
			if !slices.Equal(words, []int64{to, 7}) || r.Failed() || r.Pos() != w.Len() || w.Len() > 1+maxFieldBits {
				t.Errorf("%d to %d, in %d bits, was read as %d", from, to, w.Len(), words)
			}
		}
	}
}

func TestEveryInputArrivesDespiteLossAndAWrappingTick(t *testing.T) {
	const lead = 12
	p, random := newPair(t, 1<<32-500), rand.New(rand.NewPCG(1, 2))
	var sent []controls
	var viewTimes []core.ViewTime
	for i := range 1000 {
		c := controls{int8(random.IntN(11) - 5), random.IntN(3) * 1000, i%2 == 0 && random.IntN(3) == 0}
		if batch := p.next(c); random.IntN(10) >= 3 {
			p.deliver(batch, p.tick-lead)
			if random.IntN(2) == 0 {
				p.source.Ack(p.tick)
			}
		}
		sent, viewTimes = append(sent, c), append(viewTimes, p.viewTime())
		if i < lead {
			continue
		}
		if got, viewTime, onTime := p.take(p.tick - lead); got != sent[i-lead] || viewTime != viewTimes[i-lead] || !onTime {
			t.Fatalf("input %d: got %+v, seen at %+v, want %+v", i-lead, got, viewTime, sent[i-lead])
		}
	}
}

func TestAMissingInputRepeatsBrieflyAndKeepsWhatIsHeld(t *testing.T) {
	p := newPair(t, 10)
	p.deliver(p.next(controls{3, 90, true}), 10)
	for missed := range uint64(20) {
		want := controls{Aim: 90, Fire: missed == 0}
		if missed <= 6 {
			want.Move = 3
		}
		if got, _, onTime := p.take(11 + missed); got != want || onTime != (missed == 0) {
			t.Errorf("after %d missing: got %+v, want %+v", missed, got, want)
		}
	}
}

func TestLatePressesComeOnceEachWithTheirAim(t *testing.T) {
	p := newPair(t, 10)
	for aim := range 3 { // three taps within one tick
		p.set(controls{Aim: aim + 1, Fire: true})
		p.set(controls{})
	}
	var batch []byte
	for range 10 {
		batch = p.next(controls{Aim: 9})
		p.take(p.tick)
	}
	p.deliver(batch, p.tick)
	var aims []int
	for tick := range uint64(10) {
		if c, _, _ := p.take(p.tick + 1 + tick); c.Fire {
			aims = append(aims, c.Aim)
		}
	}
	if !slices.Equal(aims, []int{1, 2, 3}) {
		t.Errorf("the shots were aimed at %v", aims)
	}
}

func TestAForgedInputIsClampedAndCannotBeChanged(t *testing.T) {
	p := newPair(t, 10)
	p.next(controls{})
	for i, move := range []int64{100, -2} {
		_, words, _ := p.source.at(11)
		words[0] = move
		var w bits.Writer
		p.source.Write(&w, 0, false, 8000)
		if got := p.deliver(w.Bytes(), 10); got.Clamped != uint64(1-i) {
			t.Errorf("batch %d: %+v", i, got)
		}
	}
	if got, _, _ := p.take(11); got.Move != 5 {
		t.Errorf("got %+v", got)
	}
}

func TestJunkNeverGivesTheRulesABadInput(t *testing.T) {
	p, random := newPair(t, 0), rand.New(rand.NewPCG(3, 4))
	for tick := uint64(1); tick < 20_000; tick++ {
		var w bits.Writer
		w.Low(tick+random.Uint64N(200), tickBits)
		for range random.IntN(8) {
			w.Low(random.Uint64(), 64)
		}
		r := bits.NewReader(w.Bytes())
		p.queue.Read(new(Batch), &r, tick)
		if got, _, _ := p.take(tick); got.Move < -5 || got.Move > 5 || p.queue.Newest > tick+p.queue.Horizon {
			t.Fatalf("tick %d: got %+v, and the newest is %d", tick, got, p.queue.Newest)
		}
	}
}

func TestASourceIsIdleOnlyOnceItsLastChangeHasArrived(t *testing.T) {
	p := newPair(t, 10)
	p.next(controls{Move: 1, Aim: 4})
	for range 30 {
		p.next(controls{Aim: 4})
	}
	unacknowledged := p.source.Idle()
	p.source.Ack(p.tick)
	acknowledged := p.source.Idle()
	p.next(controls{Aim: 5})
	if unacknowledged || !acknowledged || p.source.Idle() {
		t.Errorf("idle: %v, then %v, then %v", unacknowledged, acknowledged, p.source.Idle())
	}
}

func TestABatchKeepsItsNewestInputsWithinItsRoom(t *testing.T) {
	p := newPair(t, 10)
	for i := range 80 {
		p.next(controls{Aim: i << 20})
	}
	var w bits.Writer
	p.source.Write(&w, 0, false, p.source.MaxBits())
	p.deliver(w.Bytes(), p.tick)
	if got, _, _ := p.take(p.tick); w.Len() > p.source.MaxBits() || got.Aim != 79<<20 {
		t.Errorf("%d bits gave %+v", w.Len(), got)
	}
}

func TestABatchWhoseBaseIsGoneIsRefusedButNotMalformed(t *testing.T) {
	for aim := range 100 {
		p := newPair(t, 10)
		p.next(controls{Move: 1, Aim: 1})
		p.source.Ack(p.tick)
		r := bits.NewReader(p.next(controls{Aim: aim}))
		if _, ok := p.queue.Read(new(Batch), &r, 10); ok || r.Failed() {
			t.Fatalf("aim %d: taken %v, malformed %v", aim, ok, r.Failed())
		}
	}
}
