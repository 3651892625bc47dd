package abi_test

import (
	"fmt"
	"testing"

	"github.com/entrain/entrain/internal/test/promise"
	"github.com/entrain/entrain/internal/tool/bind"
)

func TestTheABIOnlyGrows(t *testing.T) {
	m, err := bind.LoadABI()
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, typ := range m.Types {
		lines = append(lines, fmt.Sprintf("%s: %s, size %d", typ.Path, typ.Kind, typ.Size))
		for _, f := range typ.Fields {
			lines = append(lines, fmt.Sprintf("%s: %s at %d", f.Path, f.Type.Kind, f.Offset))
		}
	}
	for _, c := range m.Constants {
		lines = append(lines, fmt.Sprintf("%s = %s", c.Name, c.Value))
	}
	promise.Hold(t, "abi.txt", lines)
}
