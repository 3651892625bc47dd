package c

import (
	_ "embed" // for the templates
	"slices"
	"text/template"

	"github.com/entrain/entrain/internal/tool/bind/shape"
)

//go:embed game.h.tmpl
var templateText string

var templates = template.Must(template.New("").Option("missingkey=error").Parse(templateText))

func (g *generator) expand(name string, data any) {
	if err := templates.ExecuteTemplate(&g.out, name, data); err != nil {
		panic(err) // it fails for every game or for none
	}
}

// A message is a command or an event, as the templates have it.
type message struct {
	Index                   int
	Type, Tag, Member, Send string
	Empty                   bool
}

// messages names the commands or the events. use is the word for one.
func (g *generator) messages(use string, list []shape.Message) []message {
	out, members := make([]message, len(list)), make([]member, len(list))
	for i, m := range list {
		declaration, label := "the "+use+" "+goName(m.Type), g.label(m.Type)
		out[i] = message{Index: m.Index, Type: g.typeName(m.Type), Tag: g.macro(declaration, use+"_"+label), Empty: isEmpty(m.Type)}
		if use == "command" {
			out[i].Send = g.global(declaration, "send_"+label)
		}
		members[i] = member{name: label, spelling: spelling{base: out[i].Type}}
		members[i].origin.Path = declaration
	}
	for i, m := range g.nameMembers(use, members) {
		out[i].Member = m.name
	}
	return out
}

// messageLayouts returns the address of each message's layout by its index, with NULL for those that do not cross.
func (g *generator) messageLayouts() (all []string) {
	for _, m := range slices.Concat(g.Commands, g.Events) {
		for len(all) <= m.Index {
			all = append(all, "NULL")
		}
		all[m.Index] = g.layout(m.Type)
	}
	return all
}

// writeClient declares the client and its functions.
func (g *generator) writeClient() {
	data := map[string]any{
		"P": identifier(g.prefix), "Upper": g.ownMacro(""),
		"World": g.named(g.World.Origin), "Input": g.typeName(g.Input), "InputLayout": g.layout(g.Input),
		"Commands": g.messages("command", g.Commands), "Events": g.messages("event", g.Events),
		"Slots": g.slots(g.World, ""), "Messages": g.messageLayouts(),
	}
	g.expand("client", data)
	g.writeLayouts()
	g.expand("functions", data)
}
