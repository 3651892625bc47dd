package c

import (
	"bytes"
	"regexp"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/test/bindtest"
	"github.com/entrain/entrain/internal/tool/bind"
)

// These match the names of what only the runtime needs, and a constant's Go name in a comment.
var (
	privateType  = regexp.MustCompile(`\bentrain_(call|ending|event|header|link|section|table)\b`)
	privateMacro = regexp.MustCompile(`\bENTRAIN_(CALL_|SECTION_|CODE_BUFFER)`)
	goConstant   = regexp.MustCompile(`\b(Call|Code|Mode|Section|Status)[A-Z]\w*`)
)

func abiHeader(m *bind.Model) ([]byte, error) {
	m.Package = "entrain"
	g := newGenerator(m)
	g.own = nil
	g.out.Line("/* %s */\n/* The enums and records of the library. */\n#pragma once\n\n#include \"types.h\"\n", bind.Generated)
	g.writeTypes()
	for _, t := range m.Types {
		if t.Tail {
			g.out.Line("#define ENTRAIN_RT_%s_LAYOUT (%s)", strings.ToUpper(g.label(t)), g.pointTo(g.entry(t, g.named(t.Origin), 0)))
		}
	}
	g.writeLayouts()
	text := goConstant.ReplaceAllFunc(g.out.Bytes(), func(name []byte) []byte { return []byte("ENTRAIN_" + bind.UpperSnake(string(name))) })
	text = privateType.ReplaceAll(text, []byte("entrain_rt_abi_$1"))
	text = privateMacro.ReplaceAll(text, []byte("ENTRAIN_RT_$1"))
	return append(bytes.TrimSpace(text), '\n'), g.names.Err
}

func TestTheABIHeaderIsFresh(t *testing.T) {
	want, err := abiHeader(bindtest.ABI(t))
	if err != nil {
		t.Fatal(err)
	}
	bindtest.Fresh(t, "runtime/abi.h", want)
}
