package csharp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/entrain/entrain/internal/schema/flat"
	"github.com/entrain/entrain/internal/tool/bind"
	"github.com/entrain/entrain/internal/tool/bind/shape"
)

func (g *game) messages() []shape.Message { return slices.Concat(g.model.Commands, g.model.Events) }

func (g *game) isMessage(t *flat.Type) bool {
	return slices.ContainsFunc(g.messages(), func(m shape.Message) bool { return m.Type.Origin == t.Origin })
}

// messageType returns the type of a command or event. Only its type tells one from another,
// so one that would lose its name becomes a struct of that name, with the field Value.
func (g *game) messageType(t *flat.Type) *flat.Type {
	if t.Kind == flat.Struct || t.Path == "" || g.isEnum(t) {
		return t
	}
	return &flat.Type{
		Kind: flat.Struct, Origin: t.Origin, Size: t.Size, Align: t.Align, Tail: t.Tail,
		Fields: []flat.Field{{Name: "Value", Origin: t.Below("Value"), Type: t}},
	}
}

// writeClient declares the class that ties the runtime's client to the game and its library.
func (g *game) writeClient() {
	m, class := g.model, g.ownName("Client")
	world, input := g.typeName(m.World.Origin), g.typeOf(m.Input)
	g.declare("One player's or spectator's end of a match of " + m.Game.Name + ". Connect or PlayLocally makes one.")
	g.open("public sealed class %s : global::Entrain.Client<%s, %s>", class, world, input)
	g.declare("The game's name.")
	g.Line("public const string GameName = %s;", quote(m.Game.Name))
	g.declare("The game's version.")
	g.Line("public const string GameVersion = %s;", quote(m.Version))
	g.declare("The ticks in a second.")
	g.Line("public const int TickRate = %d;", m.TickRate)
	g.declare("")
	g.Line("private static readonly %sGame<%s, %s> game = new(", internal, world, input)
	g.Line("\tentrain_call, %#xUL, %s, mirror => new %s(mirror),", m.Build, g.codecOf(m.Input), world)
	g.Line("\t() => new %sMessages()", internal)
	for _, message := range g.messages() {
		g.Line("\t\t.With(%d, %s)", message.Index, g.codecOf(g.messageType(message.Type)))
	}
	g.Line(");")
	g.declare("")
	g.Line("private %s(global::Entrain.Server? server, global::Entrain.Local? local, in global::Entrain.Options options)", class)
	g.Line("\t: base(game, server, local, options) { }")
	g.writeOpeners(class)
	g.writeSends()
	g.declare("")
	g.Line("[%s.DllImport(%s, CallingConvention = %[1]s.CallingConvention.Cdecl)]", interop, quote(m.Library()))
	g.Line("private static extern int entrain_call(int call, int handle, ref byte request, int requestSize, ref byte reply, int replySize);")
	g.close()
}

const interop = "global::System.Runtime.InteropServices"

func (g *game) writeOpeners(class string) {
	const options = "global::Entrain.Options options = default"
	const failures = "\nIt throws an EntrainException: Invalid for a wrong argument, and Build for a library from another build.\n" +
		"If the shared library cannot be loaded, it throws a DllNotFoundException."
	g.declare("Starts to join the match at the URL of the game's page, whose query chooses the room. Joining goes on in Update." + failures)
	g.Line("public static %s Connect(string url, %s) => Connect(new global::Entrain.Server { URL = url }, options);", class, options)
	g.declare("Starts to join a match, with a choice of transport and certificates. Joining goes on in Update." + failures)
	g.Line("public static %s Connect(global::Entrain.Server server, %s) => new(server, null, options);", class, options)
	g.declare("Starts a match for one player inside this process. It runs while the client is updated." + failures +
		"\nIf the game's Prepare fails, it throws an EntrainException with the code Rules.")
	g.Line("public static %s PlayLocally(global::Entrain.Local local = default, %s) => new(null, local, options);", class, options)
}

func (g *game) writeSends() {
	g.claimTypes("commands", g.model.Commands)
	g.claimTypes("events", g.model.Events)
	for _, command := range g.model.Commands {
		t := g.messageType(command.Type)
		g.declare(strings.TrimSpace(g.model.Doc(t.Origin) + `
It reaches the rules once and in order. This throws an EntrainException: Busy while too many commands are
waiting; Invalid for a value outside its tags' bounds or over 4 KiB, or for a spectator; and
what Update throws, once the match is over.`))
		g.Line("public void Send(in %s command) => SendCommand(%d, %s, command, %s);", g.typeOf(t), command.Index, g.codecOf(t), quote(g.typeOf(t)))
	}
}

// claimTypes checks that some messages have different types in C#, as int and int64 do not.
func (g *game) claimTypes(what string, messages []shape.Message) {
	for i, m := range messages {
		declaration := fmt.Sprintf("%s, at index %d of the %s,", cmp.Or(bind.GoName(m.Type.Origin), string(m.Type.Kind)), i, what)
		g.namer.Claim("the "+what, declaration, g.typeOf(g.messageType(m.Type)))
	}
}
