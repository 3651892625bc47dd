package c

import (
	"bytes"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/tool/bind"
)

var update = flag.Bool("update", false, "write runtime/abi.h anew")

func abiHeader(m *bind.Model) ([]byte, error) {
	m.Package = "entrain"
	g := newGenerator(m)
	g.own = []string{"call"}
	g.out.Line("/* %s */\n/* The enums and records of the library. */\n#pragma once\n\n#include \"types.h\"\n", bind.Generated)
	g.writeTypes()
	for _, t := range m.Types {
		if t.Tail {
			g.out.Line("#define ENTRAIN_RT_%s_LAYOUT (%s)", strings.ToUpper(g.label(t)), g.pointTo(g.entry(t, g.named(t.Origin), 0)))
		}
	}
	g.writeLayouts()
	return append(bytes.TrimSpace(g.out.Bytes()), '\n'), g.names.Err
}

func TestTheABIHeaderIsFresh(t *testing.T) {
	m, err := bind.LoadABI()
	if err != nil {
		t.Fatal(err)
	}
	want, err := abiHeader(m)
	if err == nil && *update {
		err = os.WriteFile("runtime/abi.h", want, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile("runtime/abi.h"); err != nil || !bytes.Equal(got, want) {
		t.Errorf("runtime/abi.h does not follow package abi (%v): run this test with -update", err)
	}
}
