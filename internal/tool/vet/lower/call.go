package lower

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/entrain/entrain/internal/tool/vet/flow"
)

func (b *body) invoke(c *ssa.CallCommon) flow.Reg {
	if builtin, ok := c.Value.(*ssa.Builtin); ok {
		return b.builtin(builtin.Name(), c.Args)
	}
	if c.IsInvoke() {
		return b.value(flow.Op{Code: flow.Invoke, A: b.convert(c.Value, nil), Name: c.Method.Name(), Args: b.each(c.Args)})
	}
	if fn, ok := c.Value.(*ssa.Function); ok && isInitialiser(fn) {
		return 0 // the solver runs the ones that matter
	}
	return b.call(b.reg(c.Value), b.each(c.Args)...)
}

func (b *body) builtin(name string, values []ssa.Value) flow.Reg {
	args := b.each(values)
	switch name {
	case "append":
		return b.append(values[0], args[0], args[1])
	case "copy":
		b.store(args[0], flow.Elem, b.load(args[1], flow.Elem))
	case "delete", "clear":
		b.write(args[0], 0)
	case "close":
		b.commit(flow.Concurrency, "closes a channel")
	case "print", "println":
		b.commit(flow.IO, "calls "+name)
	case "ssa:wrapnilchk":
		return args[0]
	}
	return 0
}

// append gives a new array that holds all the elements, or else the old one. It
// counts as a write to the old one only if the slice was cut short first, which
// is when elements are certain to be overwritten.
func (b *body) append(base ssa.Value, old, more flow.Reg) flow.Reg {
	result, added := b.alloc(), b.load(more, flow.Elem)
	b.store(result, flow.Elem, b.load(old, flow.Elem))
	b.store(result, flow.Elem, added)
	if cut, ok := base.(*ssa.Slice); ok && cut.Max != nil {
		return result
	}
	if cutShort(base, map[ssa.Value]bool{}) {
		b.store(old, flow.Elem, added)
	}
	either := b.temp()
	b.copy(either, result)
	b.copy(either, old)
	return either
}

func cutShort(v ssa.Value, visited map[ssa.Value]bool) bool {
	switch v := v.(type) {
	case *ssa.Slice:
		return v.High != nil && v.Max == nil
	case *ssa.Phi:
		if !visited[v] {
			visited[v] = true
			for _, edge := range v.Edges {
				if cutShort(edge, visited) {
					return true
				}
			}
		}
	}
	return false
}

// setHook makes the calls that the engine would, if a store was to a field of a game.
// The game itself stands in for the tick, whose model reads its Commands.
func (b *body) setHook(field *ssa.FieldAddr) {
	t := Named(pointee(field.X.Type()), Sim, "Game")
	if t == nil || b.Ignored(field.Pos()) {
		return
	}
	b.locate(field.Pos())
	game, name := b.reg(field.X), fieldName(t, field.Field)
	world := b.unary(flow.World, game, "")
	enter := func(code flow.Code, hook string, mode flow.Mode, fn flow.Reg, args ...flow.Reg) {
		b.out.HasGame = true
		b.emit(flow.Op{Code: code, Name: hook, Mode: mode, A: fn, Args: args})
	}
	switch name {
	case "Prepare":
		enter(flow.Call, name, flow.Stepping, b.load(game, name), world)
	case "Init", "Step":
		enter(flow.Call, name, flow.Stepping, b.load(game, name), world, game)
	case "Sight", "Keep":
		enter(flow.Call, name, flow.Viewing, b.load(game, name), world)
	case "Events":
		enter(flow.Invoke, "VisibleTo", flow.Viewing, b.load(b.load(game, name), flow.Elem), world)
	}
	if name != "Step" {
		return
	}
	for _, hook := range b.Hooks(t, field.Pos()) {
		method, scope := hook.Method, world
		for _, name := range hook.Scope {
			scope = b.address(scope, name)
		}
		fn := b.closure(b.methodRef(method))
		if method.Name() == "Lerp" || method.Name() == "Carry" {
			enter(flow.Call, method.Name(), flow.Viewing, fn)
		} else {
			enter(flow.Call, method.Name(), flow.Viewing, fn, 0, scope)
		}
	}
}

func (l *lowering) methodRef(method *types.Func) flow.FuncRef {
	if fn := l.prog.FuncValue(method.Origin()); fn != nil {
		return l.funcRef(fn)
	}
	return flow.FuncRef{ID: fullName(method)} // of a package that is not imported directly
}
