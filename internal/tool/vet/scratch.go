package vet

import (
	"go/types"
	"slices"

	"github.com/entrain/entrain/internal/tool/vet/lower"
)

func isScratch(t types.Type) bool { return lower.Named(t, lower.Sim, "Scratch") != nil }

// reachesScratch reports whether a value of type t can hold or point to a Scratch, other than through an interface.
func reachesScratch(t types.Type, seen map[types.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	if isScratch(t) {
		return true
	}
	switch u := t.Underlying().(type) {
	case *types.Chan:
	case interface{ Elem() types.Type }:
		return reachesScratch(u.Elem(), seen)
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(u.Fields()), func(f *types.Var) bool { return reachesScratch(f.Type(), seen) })
	}
	return false
}
