package main

import (
	"crypto/rand"
	"fmt"
	"math"
	"time"
)

// A load is matches that a host serves over real sockets to clients in another process.
type load struct {
	Name                   string
	Matches, Rows, Clients int     // rows and clients in each match
	Radius                 float64 // client i sees so far around row i; at 0 it sees everything
	Arena                  bool    // the game is the arena, and not the swarm

	shares [len(transports)]float64 // the most CPU that each may take, as a share of the peer's; 0 if the peer lacks the load
	memory float64                  // the most MiB over UDP, or 0
}

var transports = [...]struct{ name, label string }{{"udp", "UDP"}, {"ws", "WebSocket"}, {"webrtc", "WebRTC"}}

var (
	loadA     = load{Name: "a", Matches: 1, Rows: 100, Clients: 100, shares: [...]float64{0.5, 0.75, 0.75}}
	loadB     = load{Name: "b", Matches: 50, Rows: 20, Clients: 10, shares: [...]float64{0.5, 0.75, 0.9}, memory: 100}
	loadC     = load{Name: "c", Matches: 1, Rows: 1000, Clients: 200, Radius: 8192, shares: [...]float64{0.25, 0.4, 0.5}, memory: 100}
	loadHuge  = load{Name: "huge", Matches: 1, Rows: 10_000, Clients: 1000, Radius: 4096, memory: 512}
	loadArena = load{Name: "arena", Matches: 16, Clients: 8, Arena: true}
)

func loadWorkloads() []workload {
	return []workload{
		{"cpu/a", loadA.compare}, {"cpu/b", loadB.compare}, {"cpu/c", loadC.compare}, {"cpu/huge", huge}, {"cpu/arena", loadArena.compare},
	}
}

func (l load) seats() float64 { return float64(l.Matches * l.Clients) }

// checkSight fails unless a match's first client holds, exactly, the rows that it
// should see, and none from beyond the margin.
func (l load) checkSight(t *trial, sent, got []entry[placedMote]) {
	for _, e := range sent {
		distance := math.Hypot(float64(e.Row.X)-float64(sent[0].Row.X), float64(e.Row.Y)-float64(sent[0].Row.Y))
		held := len(got) > 0 && got[0] == e
		if held {
			got = got[1:]
		}
		if !held && (l.Radius == 0 || distance <= l.Radius) || held && l.Radius > 0 && distance > 1.1*l.Radius {
			t.Fatalf("a client is wrong about a row at a distance of %.0f", distance)
		}
	}
	if len(got) > 0 {
		t.Fatalf("a client holds a row that the server does not")
	}
}

// A usage is what a server took, and what each client got, in a second.
type usage struct {
	cores, mib        float64
	clientCores       float64
	ticks, onTime     float64
	snapshots, events float64
	down, up          flow
}

// spans returns how long to warm a load up for, and to measure it.
func (t *trial) spans() (warm, measure time.Duration) {
	if t.short {
		return 2 * time.Second, 3 * time.Second
	}
	return 5 * time.Second, 15 * time.Second
}

// serve runs a load, with "bare " as the kind for the bare sender.
func (t *trial) serve(kind string, b brief) usage {
	if !hasUsage {
		t.skip("a process's CPU time and memory are measured only on Linux")
	}
	server := t.spawn(kind+"server", b)
	defer server.stop()
	b.URL, b.Profile = server.url, ""
	clients := t.spawn(kind+"clients", b)
	defer clients.stop()
	warm, measure := t.spans()
	time.Sleep(warm)
	s0, c0 := exchange(server, askUsage), exchange(clients, askUsage)
	time.Sleep(measure)
	s1, c1 := exchange(server, askUsage), exchange(clients, askUsage)
	if l := b.Load; s1.Connected != int(l.seats()) {
		t.Fatalf("%d of %.0f clients were connected in the end", s1.Connected, l.seats())
	}
	sent := exchange(server, askRows).Rows
	time.Sleep(time.Second)
	for i, got := range exchange(clients, askRows).Rows {
		b.Load.checkSight(t, sent[i], got)
	}
	return b.Load.usage(s0, s1, c0, c1)
}

func (l load) usage(s0, s1, c0, c1 answer) usage {
	seconds, clientSeconds := (s1.At - s0.At).Seconds(), (c1.At-c0.At).Seconds()*l.seats()
	between := func(bytes, packets uint64) flow {
		return flow{float64(packets) / clientSeconds, float64(bytes) / float64(packets)}
	}
	return usage{
		cores: (s1.CPU - s0.CPU).Seconds() / seconds, mib: float64(s1.Resident) / (1 << 20),
		clientCores: (c1.CPU - c0.CPU).Seconds() / (c1.At - c0.At).Seconds(),
		ticks:       float64(s1.Ticks-s0.Ticks) / seconds / float64(l.Matches),
		onTime:      1 - float64(s1.LateTicks-s0.LateTicks)/float64(s1.Ticks-s0.Ticks),
		snapshots:   float64(c1.Snapshots-c0.Snapshots) / clientSeconds,
		events:      float64(c1.Events-c0.Events) / clientSeconds,
		down:        between(c1.BytesIn-c0.BytesIn, c1.PacketsIn-c0.PacketsIn),
		up:          between(c1.BytesOut-c0.BytesOut, c1.PacketsOut-c0.PacketsOut),
	}
}

func (l load) brief(t *trial, transport string) brief {
	b := brief{Load: l, Transport: transport}
	if t.profile != "" {
		b.Profile = fmt.Sprintf("%s.%s-%s", t.profile, l.Name, transport)
	}
	return b
}

// noteUsage records a server's figures, and checks that it did all its work: one that
// falls behind would otherwise look cheap.
func (t *trial) noteUsage(who string, u usage, memory float64) {
	t.note(who+": CPU", u.cores, "cores")
	if f := t.note(who+": memory", u.mib, "MiB"); memory > 0 {
		f.atMost(memory)
	}
	t.note(who+": sent to a client", u.down.PerSecond*u.down.MeanBytes, "B/s")
	t.note(who+": snapshots that a client got", u.snapshots, "/s").atLeast(19.5)
	t.note(who+": input packets that it sent", u.up.PerSecond, "/s").atLeast(29)
}

// noteBare runs the bare sender on the datagrams of a run over UDP.
func (l load) noteBare(t *trial, udp usage) {
	b := brief{Load: l, Down: udp.down, Up: udp.up}
	_, _ = rand.Read(b.Key[:]) // it never fails
	bare := t.serve("bare ", b)
	t.note("bare sender: CPU", bare.cores, "cores")
	t.note("UDP over bare sender", udp.cores/bare.cores, "×")
}

// compare runs the load over each transport, bare, and on the peer.
func (l load) compare(t *trial) {
	var used [len(transports)]usage
	for i, kind := range transports {
		used[i] = t.serve("", l.brief(t, kind.name))
		memory := l.memory
		if kind.name != "udp" {
			memory = 0
		}
		t.noteUsage(kind.label, used[i], memory)
		if l.Arena {
			t.note(kind.label+": events that it showed", used[i].events, "/s").atLeast(1)
		}
	}
	t.note("WebRTC over UDP", used[2].cores/used[0].cores, "×")
	l.noteBare(t, used[0])
	if t.peer == "" || l.shares[0] == 0 {
		return
	}
	peer := t.peerLoad(l.Name)
	t.note("Colyseus: CPU", peer.Cores, "cores")
	t.note("Colyseus: memory", peer.MiB, "MiB")
	t.note("Colyseus: sent to a client", peer.Bytes, "B/s")
	for i, kind := range transports {
		t.note(kind.label+" over Colyseus", used[i].cores/peer.Cores, "×").atMost(l.shares[i])
	}
}

func huge(t *trial) {
	u, c := t.serve("", loadHuge.brief(t, "udp")), t.serve("", loadC.brief(t, "udp"))
	t.noteUsage("UDP", u, loadHuge.memory)
	t.note("CPU of the clients' process", u.clientCores, "cores")
	t.note("ticks", u.ticks, "/s").atLeast(59.5)
	t.note("ticks on time", 100*u.onTime, "%").atLeast(99)
	each := func(l load, u usage) float64 { return u.cores / (u.snapshots * l.seats()) }
	t.note("CPU for a snapshot sent, over that of c", each(loadHuge, u)/each(loadC, c), "×").atMost(1.2)
	loadHuge.noteBare(t, u)
}
