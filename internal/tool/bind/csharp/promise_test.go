package csharp

import (
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/test/bindtest"
	"github.com/entrain/entrain/internal/test/promise"
)

func TestTheBindingsOnlyGrow(t *testing.T) {
	m := loadAwkward(t)
	lines := bindtest.Surface(t, Generate, m, slices.Concat(objectMembers, takenNamespaces))
	promise.Hold(t, "bind-csharp.txt", append(lines, bindtest.Libraries(m)...))
}
