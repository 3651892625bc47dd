package main

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/entrain/entrain/sim"
)

type walker struct{ X, Y int32 }

type body struct{ Sleeping, X, Y, Z, Largest, A, B, C, VX, VY, VZ, WX, WY, WZ int32 }

type cube struct{ Largest, A, B, C, X, Y, Z, Interacting int32 }

func crowdScene(t *trial) scene[walker] {
	records := t.table("motion/crowd_corridor.csv.gz", "frame", "id", "x_mm", "y_mm")
	return recordedScene(25, records, func(v []int32) walker { return walker{v[0], v[1]} })
}

func rocketLeagueScene(t *trial) scene[body] {
	records := t.table("motion/rocketleague_rlcs2.csv.gz", "frame", "id",
		"sleeping", "x", "y", "z", "q_largest", "qa", "qb", "qc", "vx", "vy", "vz", "wx", "wy", "wz")
	return recordedScene(30, records, func(v []int32) body {
		return body{v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[8], v[9], v[10], v[11], v[12], v[13]}
	})
}

// recordedScene plays records of a frame, an ID and a row's values, with a tick and a
// snapshot for each frame. A row lives from its first record to its last.
func recordedScene[R any](rate int, records [][]int32, row func(values []int32) R) scene[R] {
	slices.SortStableFunc(records, func(a, b []int32) int { return cmp.Compare(a[0], b[0]) })
	ends, ids := map[int32]int32{}, map[int32]sim.ID{}
	for _, r := range records {
		ends[r[1]] = r[0]
	}
	first, last := records[0][0], records[len(records)-1][0]
	return scene[R]{tickRate: rate, sendRate: rate, ticks: uint64(last-first) + 1, play: func(rows *sim.Table[R], tick uint64) {
		frame := first + int32(tick) - 1
		for recorded, id := range ids {
			if ends[recorded] < frame {
				rows.Remove(id)
				delete(ids, recorded)
			}
		}
		for ; len(records) > 0 && records[0][0] == frame; records = records[1:] {
			if r := records[0]; ids[r[1]] == 0 {
				ids[r[1]] = rows.Add(row(r[2:]))
			} else {
				*rows.Get(ids[r[1]]) = row(r[2:])
			}
		}
	}}
}

func cubesScene(t *trial) scene[cube] {
	const name, cubes, cubeBytes = "cubes/cubes.bin.gz", 901, 32
	data := t.recording(name)
	if len(data) == 0 || len(data)%(cubes*cubeBytes) != 0 {
		t.Fatalf("%s is not whole frames of %d cubes", name, cubes)
	}
	next := func() (v int32) {
		v, data = int32(binary.LittleEndian.Uint32(data)), data[4:]
		return v
	}
	return scene[cube]{tickRate: 60, sendRate: 60, ticks: uint64(len(data) / cubeBytes / cubes), play: func(rows *sim.Table[cube], tick uint64) {
		for tick == 0 && rows.Len() < cubes {
			rows.Add(cube{})
		}
		for _, c := range rows.All() {
			if tick > 0 {
				*c = cube{next(), next(), next(), next(), next(), next(), next(), next()}
			}
		}
	}}
}
