// Package clashing has worlds in which two names would be the same in C.
package clashing

import "github.com/entrain/entrain/sim"

// Game stands for each of the games, whose worlds are the types below.
var Game sim.Game[struct{}, struct{}]

type Fields struct{ MaxHP, MaxHp int8 }

type (
	Types struct {
		A UnitID
		B UnitId
	}
	UnitID int8
	UnitId int8
)

type (
	Tables struct {
		Units sim.Table[Unit]
		Chief UnitOwner
	}
	Unit      struct{ HP int8 }
	UnitOwner int8
)

type (
	Slices struct {
		Units []Unit `net:"max=4"`
		Part  UnitSlice
	}
	UnitSlice int8
)
