// Package fleet is a library of rules for package sample. Nothing in it may change.
package fleet

import "github.com/entrain/entrain/sim"

type (
	Fleet struct{ Ships sim.Table[Ship] }
	Ship  struct{ Rig Rig }
	Rig   int8
)

const (
	Sloop   Rig = 1
	MaxSize     = 9
)
