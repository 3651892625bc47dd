package main

import (
	"runtime"
	"slices"

	"github.com/entrain/entrain"
)

const codecRows = 1000

func codecWorkloads() []workload {
	return []workload{{"cpu/codec", codec}, {"cpu/wide", wide}, {"cpu/fanout", fanOut}}
}

// sceneCosts plays a whole swarm to some clients, and returns the cost of each snapshot
// after the first state has arrived.
func sceneCosts[R comparable](t *trial, s scene[R], clients int, m meter) []cost {
	r := newRig(t, s.game(), entrain.ServerConfig{}, clients, m)
	costs := r.run(swarmTicks / 3)
	if sent, got := settle(r); !slices.Equal(sent, got) {
		t.Fatalf("the client does not hold the server's rows")
	}
	return costs[20:]
}

func swarmTime(t *trial, rows, clients int) cost {
	return typical(t.passes(), func() []cost { return sceneCosts(t, swarmScene(rows), clients, microseconds) })
}

// codec measures what the rows of a snapshot cost: the server's share is the
// difference between the swarm and an empty world.
func codec(t *trial) {
	full, empty := swarmTime(t, codecRows, 1), swarmTime(t, 0, 1)
	encode := full.server - empty.server
	t.note("capture and encode 1,000 rows", encode, "µs")
	t.note("decode them into the game's structs", full.toStructs(), "µs")
	t.note("of which drawing the view", full.frames/3, "µs")
	steady := steadyAllocations(t)
	t.note("allocations in the server, a snapshot", steady.server, "").atMost(0)
	t.note("allocations in the client, a snapshot", steady.client, "").atMost(0)
	if t.peer != "" {
		peer := t.peerCodec()
		t.note("Colyseus: capture and encode", peer.Encode, "µs")
		t.note("Colyseus: decode", peer.Decode, "µs")
		t.note("encoding is faster by", peer.Encode/encode, "×").atLeast(3)
		t.note("decoding is faster by", peer.Decode/full.toStructs(), "×").atLeast(5)
	}
}

// steadyAllocations counts them in the swarm's second half.
func steadyAllocations(t *trial) cost {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // the meter stops the world, which is then quick
	return typical(3, func() []cost { return sceneCosts(t, swarmScene(codecRows), 1, allocations)[swarmTicks/6:] })
}

// wide compares a field of a row such as games have with one of the swarm.
func wide(t *trial) {
	const fields = float64(len(wideRow{}.Motes)) // for each of the swarm's
	empty, narrow := swarmTime(t, 0, 1), swarmTime(t, codecRows, 1)
	wide := typical(t.passes(), func() []cost { return sceneCosts(t, wideScene(codecRows), 1, microseconds) })
	t.note("encoding a field, over the swarm's", (wide.server-empty.server)/fields/(narrow.server-empty.server), "×").atMost(1.5)
	t.note("decoding a field, over the swarm's", wide.toStructs()/fields/narrow.toStructs(), "×").atMost(1.5)
}

func fanOut(t *trial) {
	const further = 32
	each := (swarmTime(t, codecRows, 1+further).server - swarmTime(t, codecRows, 1).server) / further
	t.note("each further client, a row", each*1000/codecRows, "ns").atMost(10)
}
