//go:build entrain_bind

package glue

import (
	"github.com/entrain/entrain/internal/tool/bind/library"
	"github.com/entrain/entrain/sim"
)

// exported serves the calls of the library that is being built.
var exported *library.Library

// Export makes a game the library's. Call it, or ExportWithHost, from an init function.
func Export[W, I any](g sim.Game[W, I]) {
	exported = library.New(g)
	exported.Dial = dial
}

// ExportWithHost is Export for a library that can run a match too. bot may be nil.
func ExportWithHost[W, I any](g sim.Game[W, I], bot func(*W, sim.Player) I) {
	Export(g)
	exported.Host = library.Host(bot)
}
