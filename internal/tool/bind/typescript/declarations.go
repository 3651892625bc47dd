package typescript

import (
	"slices"
	"strings"

	"github.com/entrain/entrain/internal/schema/flat"
	"github.com/entrain/entrain/internal/tool/bind"
	"github.com/entrain/entrain/internal/tool/bind/shape"
)

// runtimeTypes are those of api.d.ts that a game may name, unless it has a type of the same name.
var runtimeTypes = strings.Fields("Code ConnectOptions Draft ID ListOptions LocalOptions Mode Player Queue QueueStatus Room Stats Status Table")

// indexDeclarations returns index.d.ts.
func (g *generator) indexDeclarations() []byte {
	var c bind.Code
	c.Line(header)
	c.Line(`import type * as entrain from "./api.js";`)
	c.Line("")
	taken := g.typeNames()
	types := slices.DeleteFunc(slices.Clone(runtimeTypes), func(name string) bool { return slices.Contains(taken, name) })
	c.Line(`export type { %s } from "./api.js";`, strings.Join(types, ", "))
	c.Line(`export { EntrainError, invitation, listKinds, listQueues, listRooms } from "./api.js";`)
	for _, t := range g.Types {
		g.declareType(&c, t)
	}
	for _, group := range g.Groups {
		g.declareGroup(&c, group)
	}
	for _, k := range g.Constants {
		c.Line("")
		c.Block(k.Doc)
		c.Line("export declare const %s = %s;", g.constantName(k), literal(k))
	}
	c.Line("")
	c.Block("The game's name and version, and its ticks in a second.")
	c.Line("export declare const game: { readonly name: string; readonly version: string; readonly tickRate: number };")
	g.declareClient(&c)
	return c.Bytes()
}

func (g *generator) declareType(c *bind.Code, t *flat.Type) {
	c.Line("")
	c.Block(g.Doc(t.Origin))
	if t.Kind != flat.Struct {
		c.Line("export type %s = %s;", g.typeName(t.Origin), g.underlying(t))
		return
	}
	c.Line("export interface %s {", g.typeName(t.Origin))
	for _, f := range t.Fields {
		c.Block(g.Doc(f.Origin))
		c.Line("readonly %s: %s;", g.fieldName(t.Origin, f.Name, f.Origin), g.typeOf(f.Type))
	}
	c.Line("}")
}

func (g *generator) declareGroup(c *bind.Code, group *shape.Group) {
	c.Line("")
	c.Block(g.Doc(group.Origin))
	c.Line("export interface %s {", g.typeName(group.Origin))
	for _, m := range group.Members {
		var typ string
		switch {
		case m.Group != nil:
			typ = g.typeName(m.Group.Origin)
		case m.Table:
			typ = "entrain.Table<" + g.typeOf(m.Type) + ">"
		default:
			typ = g.typeOf(m.Type)
		}
		c.Block(g.Doc(m.Origin))
		c.Line("readonly %s: %s;", g.fieldName(group.Origin, m.Name, m.Origin), typ)
	}
	c.Line("}")
}

// typeNames returns the names of the game's types.
func (g *generator) typeNames() (taken []string) {
	for _, t := range g.Types {
		taken = append(taken, g.typeName(t.Origin))
	}
	for _, group := range g.Groups {
		taken = append(taken, g.typeName(group.Origin))
	}
	return taken
}

// ownName returns the name of one of the generator's own types, which gives way to the game's.
func (g *generator) ownName(wanted string) string {
	return g.names.Claim("types", wanted, wanted, g.typeNames()...)
}

func (g *generator) declareClient(c *bind.Code) {
	types := g.ownName("GameTypes")
	c.Line("")
	c.Block("The game's types.")
	c.Line("interface %s {", types)
	c.Line("readonly world: %s;", g.typeName(g.World.Origin))
	c.Line("readonly input: %s;", g.typeOf(g.Input))
	g.declareMessages(c, "commands", g.Commands)
	g.declareMessages(c, "events", g.Events)
	c.Line("}")
	c.Line("")
	c.Block("Any of the game's commands, to send.")
	c.Line(`export type %s = entrain.DraftMessage<%s["commands"]>;`, g.ownName("GameCommand"), types)
	c.Block("Any of the game's events.")
	c.Line(`export type %s = entrain.Message<%s["events"]> & entrain.EventInfo;`, g.ownName("GameEvent"), types)
	c.Block("A client of this game.")
	c.Line("export type %s = entrain.Client<%s>;", g.ownName("Client"), types)
	c.Line("")
	c.Block("Makes a client of the server whose page is at url, and starts to join. The URL's query chooses the room. In a page it may be relative,\n" +
		"and defaults to the page's own. The promise waits only for the game's code: update tells how joining goes.\n" +
		`It rejects with "invalid" for a wrong argument, "connection" if that code did not load, and "build" if it is from another build.`)
	c.Line("export declare function connect(url?: string, options?: entrain.ConnectOptions): Promise<%s>;", g.ownName("Client"))
}

func (g *generator) declareMessages(c *bind.Code, field string, messages []shape.Message) {
	c.Line("readonly %s: {", field)
	for _, m := range messages {
		c.Line("readonly %s: %s;", g.Name(m.Type.Origin), g.typeOf(m.Type))
	}
	c.Line("};")
}

func (g *generator) localDeclarations() []byte {
	var c bind.Code
	c.Line(header)
	c.Line(`import type { LocalOptions } from "./api.js";`)
	c.Line(`import type { %s } from "./index.js";`, g.ownName("Client"))
	c.Line("")
	c.Block("Makes a match for one player, which needs no server. It runs while its client is updated, on the clock that update is given.\n" +
		`It rejects as connect does, and with "rules" if Prepare fails.`)
	c.Line("export declare function playLocally(options?: LocalOptions): Promise<%s>;", g.ownName("Client"))
	return c.Bytes()
}

func (g *generator) kitDeclarations() []byte {
	var c bind.Code
	c.Line(header)
	c.Line(`import type * as game from "./index.js";`)
	c.Line(`import type * as kit from "./page.js";`)
	c.Line("")
	c.Line(`export type { Button, Controls, PageOptions, Point } from "./page.js";`)
	c.Line("")
	c.Block("A page of this game.")
	c.Line("export type Page = kit.Page<game.%s>;", g.ownName("Client"))
	c.Line("")
	c.Block("Takes over the element with the id \"game\", or else the window. Call it once.")
	c.Line("export declare function openPage(options?: kit.PageOptions): Page;")
	return c.Bytes()
}
