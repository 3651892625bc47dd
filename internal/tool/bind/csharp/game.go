package csharp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/entrain/entrain/internal/schema/flat"
	"github.com/entrain/entrain/internal/tool/bind"
	"github.com/entrain/entrain/internal/tool/bind/shape"
)

// A game is the file of a game's own types.
type game struct {
	source
	namespace string
	typeNames []string
}

// takenNamespaces are those that the runtime uses.
var takenNamespaces = []string{"Entrain", "System"}

func newGame(m *bind.Model) *game {
	g := &game{source: source{model: m, namer: bind.Namer{Language: "C#"}, codecClass: "gameCodecs"}}
	g.typeName = m.Name
	for _, t := range m.Types {
		g.addTypeName(t.Origin)
	}
	for _, group := range m.Groups {
		g.addTypeName(group.Origin)
	}
	g.checkSpelling("the package "+m.Package, m.Package)
	letters := []rune(m.Package)
	g.namespace = g.namer.Claim("", "the package", strings.ToUpper(string(letters[:1]))+string(letters[1:]), takenNamespaces...)
	return g
}

func (g *game) addTypeName(o flat.Origin) {
	g.checkSpelling(bind.GoName(o), g.typeName(o))
	g.typeNames = append(g.typeNames, g.typeName(o))
}

// ownName returns the name of a class that the generator adds, which gives way to the game's types.
func (g *game) ownName(wanted string) string {
	for slices.Contains(g.typeNames, wanted) {
		wanted = "Entrain" + wanted
	}
	return wanted
}

func (g *game) write() {
	g.WriteString(header)
	g.Line("#pragma warning disable CS1591 // what has no comment in Go has none here")
	g.Line("")
	g.open("namespace %s", g.namespace)
	g.writeClient()
	for _, group := range slices.Backward(g.model.Groups) {
		g.writeGroup(group)
	}
	for _, t := range g.model.Types {
		switch {
		case g.isEnum(t):
			g.writeEnum(t, "public", g.model.Values(t))
		case t.Kind == flat.Struct:
			g.writeStruct(t, "public")
		case g.isMessage(t):
			g.writeStruct(g.messageType(t), "public")
		}
	}
	g.writeConstants()
	g.writeCodecs()
	g.close()
}

// writeGroup declares the class of the world or a part of it. Its constructor adds slots in the order that package shape does.
func (g *game) writeGroup(group *shape.Group) {
	class := g.typeName(group.Origin)
	var fields []flat.Field
	for _, m := range group.Members {
		fields = append(fields, flat.Field{Name: m.Name, Origin: m.Origin})
	}
	var assignments []string
	g.declare(g.model.Doc(group.Origin))
	g.open("public sealed class %s", class)
	for i, name := range g.members(class, fields) {
		m := group.Members[i]
		g.declare(g.model.Doc(m.Origin))
		switch {
		case m.Group != nil:
			g.Line("public %s %s { get; }", g.typeName(m.Group.Origin), name)
			assignments = append(assignments, fmt.Sprintf("%s = new %s(mirror);", name, g.typeName(m.Group.Origin)))
		case m.Table:
			g.Line("public global::Entrain.Table<%s> %s { get; }", g.typeOf(m.Type), name)
			assignments = append(assignments, fmt.Sprintf("%s = mirror.AddTable(%s);", name, g.codecOf(m.Type)))
		default:
			g.Line("public ref readonly %s %s => ref _%[2]s.Value;", g.typeOf(m.Type), name)
			g.Line("private readonly %sField<%s> _%s;", internal, g.typeOf(m.Type), name)
			assignments = append(assignments, fmt.Sprintf("_%s = mirror.AddField(%s);", name, g.codecOf(m.Type)))
		}
	}
	g.declare("")
	g.open("internal %s(%sMirror mirror)", class, internal)
	for _, line := range assignments {
		g.Line("%s", line)
	}
	g.close()
	g.close()
}
