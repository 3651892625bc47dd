package c

import (
	"fmt"

	"github.com/entrain/entrain/internal/schema/flat"
	"github.com/entrain/entrain/internal/tool/bind/shape"
)

func (g *generator) groupMembers(group *shape.Group) (members []member) {
	for _, m := range group.Members {
		var s spelling
		switch {
		case m.Group != nil:
			s.base = g.named(m.Group.Origin)
		case m.Table:
			s.base = g.table(m.Type)
		default:
			s = g.spell(m.Type)
		}
		members = append(members, member{m.Name, m.Origin, s})
	}
	return members
}

func (g *generator) writeGroup(group *shape.Group) {
	g.writeMembers(group.Origin, g.groupMembers(group))
	g.out.Line("")
}

// table returns the name of the type of a table, and declares it and its functions if they need that.
func (g *generator) table(row *flat.Type) string {
	name := func(word string) string {
		return g.global("a table of "+goName(row), g.label(row)+"_"+word)
	}
	table := name("table")
	if g.first(table) {
		g.expand("table", map[string]string{
			"Row": g.typeName(row), "Table": table, "Get": name("get"), "Owner": name("owner"), "Owned": name("owned"),
		})
	}
	return table
}

// slots returns an entrain_rt_slot for each slot in a group, in order. path leads to the group from the world.
func (g *generator) slots(group *shape.Group, path string) (all []string) {
	for i, named := range g.nameMembers(g.named(group.Origin), g.groupMembers(group)) {
		if m := group.Members[i]; m.Group != nil {
			all = append(all, g.slots(m.Group, path+named.name+".")...)
		} else {
			all = append(all, fmt.Sprintf("{offsetof(%s, %s), %s, %t}", g.named(g.World.Origin), path+named.name, g.layout(m.Type), m.Table))
		}
	}
	return all
}
