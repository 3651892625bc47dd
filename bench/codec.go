package main

import (
	"runtime"
	"slices"
)

const codecRows = 1000

func codecWorkloads() []workload {
	return []workload{{"cpu/codec", codec}, {"cpu/fanout", fanOut}}
}

// swarmCosts plays the whole swarm to some clients, and returns the cost of each
// snapshot after the first state has arrived.
func swarmCosts(t *trial, rows, clients int, m meter) []cost {
	r := newRig(t, swarmScene(rows).game(), clients, m)
	costs := r.run(swarmTicks / 3)
	if sent, got := r.settle(); !slices.Equal(sent, got) {
		t.Fatalf("the client does not hold the server's rows")
	}
	return costs[20:]
}

func swarmTime(t *trial, rows, clients int) cost {
	return typical(t.passes(), func() []cost { return swarmCosts(t, rows, clients, microseconds) })
}

// codec measures what the rows of a snapshot cost: the server's share is the
// difference between the swarm and an empty world.
func codec(t *trial) {
	full, empty := swarmTime(t, codecRows, 1), swarmTime(t, 0, 1)
	encode := full.server - empty.server
	t.note("capture and encode 1,000 rows", encode, "µs")
	t.note("decode them", full.decode, "µs")
	t.note("blend them into a frame's view", full.frames/3, "µs")
	steady := steadyAllocations(t)
	t.note("allocations in the server, a snapshot", steady.server, "").atMost(0)
	t.note("allocations in the client, a snapshot", steady.decode+steady.frames, "").atMost(0)
	if t.peer != "" {
		peer := t.peerCodec()
		t.note("Colyseus: capture and encode", peer.Encode, "µs")
		t.note("Colyseus: decode", peer.Decode, "µs")
		t.note("encoding is faster by", peer.Encode/encode, "×").atLeast(3)
		t.note("decoding is faster by", peer.Decode/full.decode, "×").atLeast(6)
	}
}

// steadyAllocations counts them in the swarm's second half.
func steadyAllocations(t *trial) cost {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // the meter stops the world, which is then quick
	return typical(3, func() []cost { return swarmCosts(t, codecRows, 1, allocations)[swarmTicks/6:] })
}

func fanOut(t *trial) {
	const further = 32
	each := (swarmTime(t, codecRows, 1+further).server - swarmTime(t, codecRows, 1).server) / further
	t.note("each further client, a row", each*1000/codecRows, "ns").atMost(10)
}
