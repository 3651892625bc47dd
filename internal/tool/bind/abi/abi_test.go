package abi_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/schema/flat"
	"github.com/entrain/entrain/internal/test/bindtest"
	"github.com/entrain/entrain/internal/test/promise"
	"github.com/entrain/entrain/internal/tool/bind"
)

func TestTheABIOnlyGrows(t *testing.T) {
	promise.Hold(t, "abi.txt", slices.Concat(records(bindtest.ABI(t)), exports(t), layouts(bindtest.Sample(t)), replies(t)))
}

// growing are the records that may gain fields at their end. They are only in replies, where nothing follows them.
var growing = []string{"QueueStatus", "Seat", "State", "Stats"}

func records(m *bind.Model) (lines []string) {
	for _, typ := range m.Types {
		if !slices.Contains(growing, typ.Path) {
			lines = append(lines, fmt.Sprintf("%s: %s, size %d", typ.Path, typ.Kind, typ.Size))
		}
		lines = append(lines, fields("", typ)...)
	}
	for _, c := range m.Constants {
		lines = append(lines, fmt.Sprintf("%s = %s", c.Name, c.Value))
	}
	return lines
}

func fields(prefix string, typ *flat.Type) (lines []string) {
	for _, f := range typ.Fields {
		lines = append(lines, fmt.Sprintf("%s%s.%s: %s at %d", prefix, typ.Path, f.Name, f.Type.Kind, f.Offset))
	}
	return lines
}

// exports lists the functions that Go exports under the ABI's names. On Linux the one function is written in C,
// and calls one of Go's with the same parameters.
func exports(t *testing.T) (lines []string) {
	names, _ := filepath.Glob("../../../../cmd/entrain/glue/bind*.go") // the pattern is well formed
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && f.Doc != nil {
				directive, symbol, _ := strings.Cut(f.Doc.List[len(f.Doc.List)-1].Text, " ")
				if where := exporters[directive]; where != "" && strings.HasPrefix(symbol, "entrain_") {
					lines = append(lines, fmt.Sprintf("%s exports %s(%s) %s", where, symbol, typesOf(f.Type.Params), typesOf(f.Type.Results)))
				}
			}
		}
	}
	return lines
}

var exporters = map[string]string{"//export": "a shared library", "//go:wasmexport": "a WebAssembly module"}

func typesOf(list *ast.FieldList) string {
	var all []string
	for _, field := range list.List {
		all = append(all, slices.Repeat([]string{types.ExprString(field.Type)}, max(len(field.Names), 1))...)
	}
	return strings.Join(all, ", ")
}

// layouts lists where a game's values lie, and the indexes of its sections.
func layouts(m *bind.Model) (lines []string) {
	for _, typ := range m.Types {
		if name := m.Name(typ.Origin); name == typ.Path {
			lines = append(lines, fmt.Sprintf("sample %s: %s, size %d, aligned to %d", name, typ.Kind, typ.Size, typ.Align))
			lines = append(lines, fields("sample ", typ)...)
		}
	}
	for i, slot := range m.Slots {
		lines = append(lines, fmt.Sprintf("sample slot %d: %s", i, strings.Join(slot.Path, ".")))
	}
	for _, message := range slices.Concat(m.Commands, m.Events) {
		lines = append(lines, fmt.Sprintf("sample message %d: %s", message.Index, message.Type.Path))
	}
	return lines
}
