package csharp

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/schema/flat"
	"github.com/entrain/entrain/internal/test/bindtest"
	"github.com/entrain/entrain/internal/tool/bind"
	"github.com/entrain/entrain/internal/tool/bind/abi"
)

// publicABI are the types of the ABI that a game uses.
var publicABI = []string{"Code", "Status", "Mode", "Options", "Server", "Local", "QueueStatus", "Stats"}

// abiSource returns the runtime's file of the ABI's enums and records.
func abiSource(m *bind.Model) []byte {
	s := source{model: m, codecClass: "AbiCodecs"}
	s.typeName = func(o flat.Origin) string {
		if slices.Contains(publicABI, o.Path) || o.Path == "Call" || o.Path == "Section" {
			return o.Path
		}
		return o.Path + "Record"
	}
	s.WriteString(header)
	s.Line("")
	s.open("namespace Entrain")
	writeABITypes(&s, "public")
	s.close()
	s.Line("")
	s.open("namespace Entrain.Internal")
	s.Line("#pragma warning disable CS0649 // the library's bytes assign the fields")
	writeABITypes(&s, "internal")
	s.Line("#pragma warning restore CS0649")
	s.declare("The codes that never get past the runtime.")
	s.open("internal enum HandledCode")
	s.Line("Buffer = %d,", abi.CodeBuffer)
	s.close()
	s.writeCodecs()
	s.close()
	return s.text()
}

// qualified matches a constant's Go name in a comment.
var qualified = regexp.MustCompile(`\b(?:Call|Section|Code|Status|Mode)([A-Z])`)

func writeABITypes(s *source, access string) {
	for _, t := range s.model.Types {
		switch {
		case slices.Contains(publicABI, t.Path) != (access == "public") || t.Path == "Link": // it carries no packets
		case t.Kind == flat.Struct:
			s.writeStruct(t, access)
			s.codecOf(t)
		default:
			values := slices.DeleteFunc(s.model.Values(t), func(c bind.Constant) bool { return c.Name == "CodeBuffer" })
			for i, c := range values {
				values[i].Name = strings.TrimPrefix(c.Name, t.Path)
				values[i].Doc = qualified.ReplaceAllString(c.Doc[max(0, strings.Index(c.Doc, c.Name)):], "$1")
			}
			s.writeEnum(t, access, values)
		}
	}
}

func TestTheRuntimeHasTheCurrentABI(t *testing.T) {
	bindtest.Fresh(t, "runtime/Abi.cs", abiSource(bindtest.ABI(t)))
}
