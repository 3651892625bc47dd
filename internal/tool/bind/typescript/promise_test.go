package typescript

import (
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/test/bindtest"
	"github.com/entrain/entrain/internal/test/promise"
	"github.com/entrain/entrain/internal/tool/bind/typescript/testdata/awkward"
)

func TestTheBindingsOnlyGrow(t *testing.T) {
	m := bindtest.Model(t, awkward.Works, "typescript/testdata/awkward", "Works")
	lines := bindtest.Surface(t, Generate, m, slices.Concat(globals, inherited))
	promise.Hold(t, "bind-ts.txt", append(lines, "file "+ClientWasm, "file "+LocalWasm))
}
