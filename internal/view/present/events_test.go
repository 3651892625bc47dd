package present

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/rules"
)

func emitted(tick uint64, cause core.Player) rules.Event {
	return rules.Event{Tick: tick, Cause: cause, Order: 1, Data: []byte{0}}
}

func announced(tick uint64, cause core.Player) rules.Event {
	e := emitted(tick, cause)
	e.Final = true
	return e
}

// wantFrame checks the ticks of what a frame shows and retracts, and begins the next.
func wantFrame(t *testing.T, q *EventQueue, shown, retracted []uint64) {
	t.Helper()
	ticks := func(events []rules.Event) (ticks []uint64) {
		for _, e := range events {
			ticks = append(ticks, e.Tick)
		}
		return ticks
	}
	if !slices.Equal(ticks(q.Shown()), shown) || !slices.Equal(ticks(q.Retracted()), retracted) {
		t.Errorf("shown %v and retracted %v, want %v and %v", ticks(q.Shown()), ticks(q.Retracted()), shown, retracted)
	}
	q.BeginFrame()
}

func TestAnEventWaitsForItsTickAndComesOnce(t *testing.T) {
	var q EventQueue
	for _, e := range []rules.Event{emitted(9, 1), announced(7, 1), emitted(5, 1), emitted(9, 1), announced(7, 1)} {
		q.Confirm(e)
	}
	q.Reveal(4, 0)
	wantFrame(t, &q, nil, nil)
	q.Reveal(8, 0)
	wantFrame(t, &q, []uint64{5, 7}, nil)
	q.Confirm(emitted(5, 1))
	q.Reveal(9, 0)
	wantFrame(t, &q, []uint64{9}, nil)
}

func TestOnlyAPlayersOwnEmittedEventsComeAheadOfTheView(t *testing.T) {
	var q EventQueue
	for _, e := range []rules.Event{emitted(5, 1), emitted(6, 2), announced(7, 1)} {
		q.Confirm(e)
	}
	q.Reveal(0, 1)
	wantFrame(t, &q, []uint64{5}, nil)
}

func TestAGuessIsShownAtOnceAndRetractedUnlessConfirmedOrLapsed(t *testing.T) {
	var q EventQueue
	for _, e := range []rules.Event{emitted(2, 1), emitted(3, 1), emitted(4, 1), emitted(4, 1), announced(5, 1), emitted(8, 1)} {
		q.Guess(e)
	}
	wantFrame(t, &q, []uint64{2, 3, 4, 8}, nil)
	q.Lapse(2)
	q.Confirm(emitted(3, 1))
	q.Settle(7)
	q.Reveal(7, 0)
	wantFrame(t, &q, nil, []uint64{4})
}

func TestAnEventThatWasForgottenIsNotShownAgain(t *testing.T) {
	var q EventQueue
	q.Guess(emitted(3, 1))
	q.BeginFrame()
	q.Forget(10, 1)
	q.Confirm(emitted(3, 1))
	q.Confirm(emitted(10, 1))
	q.Reveal(20, 0)
	wantFrame(t, &q, []uint64{10}, nil)
}

func TestAQueueWithNoRoomForAnAnnouncementSaysSoAndLeavesNoGap(t *testing.T) {
	var q EventQueue
	const size = 1 << 16
	data := make([]byte, size)
	for tick := range uint64(maxWaitingBytes/size + 1) {
		if q.Overflowed() {
			t.Fatalf("overflowed after %d events", tick)
		}
		q.Confirm(rules.Event{Tick: tick, Order: 1, Final: true, Data: data})
	}
	q.Reveal(core.MaxTick, 0)
	q.Confirm(announced(core.MaxTick, 1))
	q.Reveal(core.MaxTick, 0)
	if !q.Overflowed() || len(q.Shown()) != maxWaitingBytes/size {
		t.Errorf("overflowed is %v, with %d events shown", q.Overflowed(), len(q.Shown()))
	}
}

func TestAQueueThatKnowsTooManyEventsForgetsTheOldestAndShowsTheNew(t *testing.T) {
	var q EventQueue
	const perTick = 1 << 17
	for tick := range uint64(maxKnown/perTick + 1) {
		e := emitted(tick, 1)
		for e.Place = 0; e.Place < perTick; e.Place++ {
			q.Confirm(e)
		}
		q.Confirm(emitted(0, 1))
		q.Reveal(tick, 0)
		if len(q.Shown()) != perTick || len(q.known) > maxKnown {
			t.Fatalf("tick %d: %d events shown and %d known", tick, len(q.Shown()), len(q.known))
		}
		q.BeginFrame()
	}
}

func TestEventsAreSortedFromAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{0, 1, 2, 3, 4, 10, 100, 1 << 16} {
		events := make([]rules.Event, n)
		for i, tick := range random.Perm(n) {
			events[i].Tick = uint64(tick)
		}
		sortEvents(events)
		for i, e := range events {
			if e.Tick != uint64(i) {
				t.Fatalf("of %d events, number %d has tick %d", n, i, e.Tick)
			}
		}
	}
}
