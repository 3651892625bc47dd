package c

import (
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/test/bindtest"
	"github.com/entrain/entrain/internal/test/promise"
	"github.com/entrain/entrain/internal/tool/bind/c/testdata/awkward"
)

func TestTheBindingsOnlyGrow(t *testing.T) {
	words := slices.Concat(reserved, []string{"what matches " + dialogControl.String()})
	for _, name := range systemHeaders {
		words = append(words, name+".h")
	}
	m := load(t, "awkward", awkward.Game)
	definition, _ := Definition(m)
	lines := slices.Concat(bindtest.Surface(t, Generate, m, words), bindtest.Libraries(m), []string{"file " + definition + " on windows"})
	promise.Hold(t, "bind-c.txt", lines)
}
