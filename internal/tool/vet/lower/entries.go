package lower

import (
	"go/types"
	"strconv"

	"github.com/entrain/entrain/internal/tool/vet/flow"
)

// A caller stands in for a game that uses all that a library of rules exports.
type caller struct {
	*builder
	objects map[string]flow.Reg // by the type that points to them, so that one call sees what another stored
}

// callAll defines a function that enters the rules at each of a library's exported functions.
func (l *lowering) callAll(exported []*types.Func) flow.FuncRef {
	return l.define(l.Pkg.Path()+".(exported)", func(b *builder) {
		b.fn.Name, b.fn.Thin = l.Pkg.Name(), false
		c := caller{b, map[string]flow.Reg{}}
		for _, fn := range exported {
			c.enter(fn)
		}
	})
}

// enter calls a function as a Step would, and uses its results.
func (c caller) enter(fn *types.Func) {
	at, sig := c.Fset.PositionFor(fn.Pos(), false), fn.Signature()
	c.pos = flow.Position{File: at.Filename, Line: at.Line, Column: at.Column}
	var args []flow.Reg
	if sig.Recv() != nil {
		args = append(args, c.argument(sig.Recv().Type()))
	}
	for p := range sig.Params().Variables() {
		args = append(args, c.argument(p.Type()))
	}
	pos := c.pos
	step := c.define(fullName(fn)+".(call)", func(b *builder) {
		b.pos, b.fn.Params = pos, b.temps(len(args))
		b.consume(b.call(b.closure(b.methodRef(fn)), b.fn.Params...), sig.Results())
	})
	c.emit(flow.Op{Code: flow.Call, Name: localName(fn), Mode: flow.Stepping, A: c.closure(step), Args: args})
}

// argument returns a value of a type that, if it points to anything, points into a world.
func (c caller) argument(t types.Type) flow.Reg {
	key := typeKey(t)
	if c.objects[key] == 0 && (is[*types.Pointer](t) || is[*types.Slice](t) || is[*types.Map](t)) {
		c.objects[key] = c.unary(flow.World, c.alloc(), "")
	}
	return c.objects[key]
}

// consume does to a result what a caller might: it adds to each float, and runs each function or iterator.
func (b *builder) consume(v flow.Reg, t types.Type) {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		if isFloat(u) {
			b.value(flow.Op{Code: flow.Sum, A: v})
		}
	case *types.Signature:
		b.call(v)
	case *types.Array:
		b.consume(b.unary(flow.Field, v, flow.Elem), u.Elem())
	case *types.Struct:
		for f := range u.Fields() {
			b.consume(b.unary(flow.Field, v, f.Name()), f.Type())
		}
	case *types.Tuple:
		if u.Len() == 1 {
			b.consume(v, u.At(0).Type())
			return
		}
		for i := range u.Len() {
			b.consume(b.unary(flow.Field, v, strconv.Itoa(i)), u.At(i).Type())
		}
	}
}
