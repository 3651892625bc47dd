// Package shape says what of a game crosses to other languages, and in which layout.
package shape

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/schema/flat"
)

// A Game is the shape of one game. Its exported fields describe it fully.
type Game struct {
	Name, Version string
	TickRate      int
	// Build differs between two games that cannot share bindings.
	Build uint64

	World *Group
	// Slots are the world's tables and other fields. A slot's place here is its index in the ABI.
	Slots            []Slot
	Input            *flat.Type
	Commands, Events []Message
	// Omitted says which exported fields do not cross, and why.
	Omitted []string
}

// A Group is the world, or a struct in it that holds a table or static data.
type Group struct {
	flat.Origin
	Members []Member
}

// A Member is a field of a group: another group, or else a table or a value.
type Member struct {
	Name string
	flat.Origin
	Group *Group
	Type  *flat.Type // of the value, or of the table's rows
	Table bool
}

// A Slot is a table or a value, anywhere in the world.
type Slot struct {
	Path   []string   // the names of the members that lead to it
	Type   *flat.Type // of the value, or of the table's rows
	Table  bool
	Static bool // it changes only with the level
	Rows   int  // a table's place in the plan

	offset  uintptr
	pointer bool
}

// Value returns a slot's value in a world, or nothing for a nil pointer.
func (s *Slot) Value(w *schema.World) schema.Ref {
	r := w.Field(s.offset)
	if s.pointer {
		return flat.Deref(r)
	}
	return r
}

// A Message is a type of command or event.
type Message struct {
	Index int // in the ABI, which is its place in the plan
	Type  *flat.Type
}

// Find returns the type that has an index among some messages, or nil.
func Find(messages []Message, index int) *flat.Type {
	for _, m := range messages {
		if m.Index == index {
			return m.Type
		}
	}
	return nil
}

type builder struct {
	flat.Builder
	plan *schema.Plan
	game *Game
}

// Of returns the shape of a game.
func Of(plan *schema.Plan) *Game {
	g := &Game{Name: plan.Name, Version: plan.Version, TickRate: plan.TickRate}
	b := builder{plan: plan, game: g}
	world := plan.Tables[0].GoType()
	g.World = b.group(world, flat.OriginOf(world, flat.Origin{Path: "World"}), Slot{})
	g.Input = b.checked(plan.Input.GoType(), flat.Origin{Path: "Input"})
	for i, m := range plan.Messages {
		switch m.Use {
		case schema.Command:
			g.Commands = append(g.Commands, Message{i, b.checked(m.GoType(), flat.Origin{})})
		case schema.Event:
			g.Events = append(g.Events, Message{i, b.checked(m.GoType(), flat.Origin{})})
		}
	}
	g.Omitted, g.Build = b.Omitted, g.fingerprint(plan.Print)
	return g
}

// checked returns the layout of a type that the plan has found to be plain data.
func (b *builder) checked(t reflect.Type, at flat.Origin) *flat.Type {
	out, _ := b.Type(t, at)
	return out
}

// group adds the slots of a struct that lies where the outer slot says.
func (b *builder) group(t reflect.Type, origin flat.Origin, outer Slot) *Group {
	g := &Group{Origin: origin}
	for _, f := range flat.Exported(t, origin) {
		m := Member{Name: f.Name, Origin: f.Origin}
		s := Slot{Path: append(slices.Clip(outer.Path), f.Name), Static: f.Static, offset: outer.offset + f.Offset}
		if !f.Static && isGroup(f.Type) {
			m.Group = b.group(f.Type, flat.OriginOf(f.Type, f.Origin), s)
		} else if err := b.fill(&s, f); err != nil {
			b.Omit(f.Origin, err)
			continue
		} else {
			m.Type, m.Table = s.Type, s.Table
			b.game.Slots = append(b.game.Slots, s)
		}
		g.Members = append(g.Members, m)
	}
	return g
}

func (b *builder) fill(s *Slot, f flat.GoField) (err error) {
	t := f.Type
	switch {
	case schema.IsTable(t) && !f.Static:
		s.Table, s.Rows = true, b.plan.TableAt(s.offset)
		t = b.plan.Tables[s.Rows].GoType()
	case t.Kind() == reflect.Pointer:
		s.pointer, t = true, t.Elem()
	}
	s.Type, err = b.Type(t, f.Origin)
	return err
}

func isGroup(t reflect.Type) bool {
	return !schema.IsTable(t) && slices.ContainsFunc(flat.Exported(t, flat.Origin{}), func(f flat.GoField) bool {
		return f.Static || schema.IsTable(f.Type) || isGroup(f.Type)
	})
}

// fingerprint adds to the plan's all that the layouts have: names, their order, and static data.
func (g *Game) fingerprint(plan schema.Fingerprint) uint64 {
	b := fmt.Append(nil, plan)
	for _, s := range g.Slots {
		b = describe(fmt.Append(b, s.Path, s.Table), s.Type)
	}
	for _, m := range slices.Concat([]Message{{Type: g.Input}}, g.Commands, g.Events) {
		b = describe(append(b, byte(m.Index)), m.Type)
	}
	return xxh3.Hash(b)
}

func describe(b []byte, t *flat.Type) []byte {
	b = binary.AppendUvarint(append(b, t.Kind...), uint64(t.Size))
	if t.Elem != nil {
		b = describe(b, t.Elem)
	}
	for _, f := range t.Fields {
		b = describe(append(b, f.Name...), f.Type)
	}
	return append(b, 0)
}
