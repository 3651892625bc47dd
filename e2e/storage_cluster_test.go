//go:build e2e && linux

package e2e

import (
	"fmt"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/test/daemon"
	"github.com/entrain/entrain/internal/test/market"
	"github.com/entrain/entrain/sim"
)

// fill sends traders to rooms of every mode, half of them persistent, and a quarter of the traders by WebSocket.
func (b *bazaar) fill(nodes []*hostNode, traders, rooms int) (all []*trader) {
	for i := range traders {
		room := i % rooms
		url := fmt.Sprintf("%s?room=%s-%d&kind=%v", nodes[i%len(nodes)].page, []string{"world", "duel"}[room/4%2], room, entrain.Mode(room%4))
		if i/rooms%4 == 3 {
			url += "&transport=ws"
		}
		all = append(all, b.join(strconv.Itoa(i), url))
	}
	b.awaitPlaying(all...)
	return all
}

func TestE2EStorageARollingRestartGoesUnnoticed(t *testing.T) {
	onEachStore(t, func(b *bazaar) {
		nodes := b.nodes(3)
		traders := b.fill(nodes, 200, 25)
		b.runFor(time.Second)
		type tally struct {
			sent   int32
			sentAt time.Time
			heard  map[sim.Player]int32
			seat   sim.Player
			match  uint64
		}
		tallies, sending := map[*trader]*tally{}, true
		b.with(func() {
			for _, p := range traders {
				p.pause, tallies[p] = 0, &tally{heard: map[sim.Player]int32{}, seat: p.Player(), match: p.View().Match}
			}
			b.frame = func(p *trader) {
				own := tallies[p]
				if sending && time.Since(own.sentAt) > 200*time.Millisecond && p.Send(market.Count{N: own.sent + 1}) == nil {
					own.sent, own.sentAt = own.sent+1, time.Now()
				}
				for e := range p.Events() {
					if n := e.Value.(market.Counted).N; n != own.heard[e.Cause]+1 {
						b.Errorf("%s heard %d after %d", p.account, n, own.heard[e.Cause])
					}
					own.heard[e.Cause] = e.Value.(market.Counted).N
				}
			}
		})
		for i, old := range nodes {
			began, rooms := time.Now(), len(old.status().Rooms)
			old.signal(syscall.SIGTERM)
			if status := old.exited(); status != 0 {
				b.Errorf("a node's status is %d", status)
			}
			b.Logf("a node with %d rooms stopped in %.1f s", rooms, time.Since(began).Seconds())
			nodes[i] = b.nodes(1)[0]
		}
		b.with(func() { sending = false })
		b.runFor(2 * time.Second)
		b.with(func() {
			var longest time.Duration
			var commands int32
			for p, own := range tallies {
				w, row := p.View(), p.own()
				if row == nil || p.err != nil || p.Player() != own.seat || w.Match != own.match {
					b.Fatalf("%s is player %d and %v: %v", p.account, p.Player(), p.Status(), p.err)
				}
				if row.Counted != own.sent || row.Muddled || w.Left+w.Dropped > 0 || w.Traders.Len() != 8 || p.Stats().Desyncs > 0 {
					b.Errorf("%s sent %d, and has %+v; %d left, and %d ticks had a player dropped", p.account, own.sent, *row, w.Left, w.Dropped)
				}
				for id, other := range w.Traders.All() {
					if heard := own.heard[w.Traders.Owner(id)]; heard != other.Counted {
						b.Errorf("%s heard %d of %d announcements", p.account, heard, other.Counted)
					}
				}
				longest, commands = max(longest, p.pause), commands+own.sent
			}
			b.Logf("%d commands; the longest pause in any view was %v", commands, longest.Round(time.Millisecond))
			if longest >= time.Second {
				b.Error("that is not under 1 s")
			}
		})
	})
}

func TestE2EStorageAfterAKillPlayersAreBackInTenSeconds(t *testing.T) {
	onEachStore(t, func(b *bazaar) {
		const saveEvery = 3 * time.Second
		nodes := b.nodes(3, "-save-every", saveEvery.String())
		victim := nodes[0]
		for i := range 9 {
			b.play(fmt.Sprint("first", i), fmt.Sprintf("%s?room=world-%d&kind=%v", victim.page, i, entrain.Mode(i%4)))
		}
		b.runFor(saveEvery + time.Second)
		var stranded []*trader
		for i, r := range victim.status().Rooms {
			// These joined a moment ago, so most are in no save.
			stranded = append(stranded, b.join(fmt.Sprint("late", i), victim.page+"?room="+r.Name), b.join(fmt.Sprint("ws", i), victim.page+"?transport=ws&room="+r.Name))
			stranded = append(stranded, b.traders[r.Name[len("world-")]-'0'])
		}
		b.awaitPlaying(stranded...)
		seen, lost := map[*trader]market.World{}, uint64(0)
		b.with(func() {
			victim.signal(syscall.SIGKILL)
			for _, p := range stranded {
				seen[p] = market.World{Match: p.View().Match, Ticks: p.View().Ticks}
			}
			b.frame = func(p *trader) {
				if was, ok := seen[p]; ok && p.ticks != 0 && p.ticks < was.Ticks {
					lost = max(lost, was.Ticks-p.ticks)
				}
			}
		})
		killed := time.Now()
		b.runFor(time.Second)
		for _, p := range stranded {
			b.await(p.account+" is back", func() bool { return p.err != nil || p.own() != nil && time.Since(p.tickedAt) < 200*time.Millisecond })
		}
		took := time.Since(killed)
		b.with(func() {
			loss := time.Duration(lost) * time.Second / market.TickRate
			b.Logf("%d players were back after %.1f s, and had lost up to %v", len(stranded), took.Seconds(), loss)
			if len(stranded) == 0 || took >= 10*time.Second || loss > saveEvery {
				b.Error("that misses the mark")
			}
			for p, was := range seen {
				if p.err != nil || p.View().Match != was.Match {
					b.Errorf("%s has %v", p.account, p.err)
				}
			}
		})
	})
}

func TestE2EStorageRoomsMoveThoughNodesHaveNoStore(t *testing.T) {
	b := newBazaar(t, "-nats", daemon.NATS(t, 1, "", "")[0].URL).plain()
	old := b.nodes(1)[0]
	p := b.play("ada", old.page)
	b.count(p, 1)
	heir := b.nodes(1)[0] // which the client has never heard of
	old.signal(syscall.SIGTERM)
	old.exited()
	b.count(p, 2)
	b.with(func() {
		if p.own().Muddled || p.dialer.Node() != heir.page || p.pause > time.Second {
			t.Errorf("on %s after a pause of %v", p.dialer.Node(), p.pause)
		}
	})
}
