package vet

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/tool/vet/lower"
)

// checkSchema reports what package schema would refuse in a game's world and
// input, and returns the hooks of their types.
func (c *checker) checkSchema(game *types.Named, at token.Pos) []lower.Hook {
	w := c.newWalk(game, at)
	world := w.root(w.world, schema.WorldRole)
	if _, ok := w.world.Underlying().(*types.Struct); ok && tableRow(w.world) == nil && !isScratch(w.world) {
		w.whole(w.world, world)
		w.checkRides(world)
	} else if !lower.IsTypeParam(w.world) {
		w.fail(world, "the world is not a struct: make it one, with this as a field")
	}
	input := game.TypeArgs().At(1)
	w.whole(input, w.root(input, schema.InputRole))
	return w.hooks
}

// checkSamples does the same for the commands, events and profile in a game's literal.
func (c *checker) checkSamples(file *ast.File) {
	for n := range ast.Preorder(file) {
		literal, ok := n.(*ast.CompositeLit)
		if !ok {
			continue
		}
		game := lower.Named(c.pass.TypesInfo.TypeOf(literal), lower.Sim, "Game")
		for i := 0; game != nil && i < len(literal.Elts); i++ {
			if field, ok := literal.Elts[i].(*ast.KeyValueExpr); ok {
				c.checkField(game, types.ExprString(field.Key), field.Value)
			}
		}
	}
}

func (c *checker) checkField(game *types.Named, name string, value ast.Expr) {
	list, isLiteral := value.(*ast.CompositeLit)
	switch {
	case name == "Profile":
		c.newWalk(game, value.Pos()).profile(c.pass.TypesInfo.TypeOf(value))
	case isLiteral:
		for _, sample := range list.Elts {
			if indexed, ok := sample.(*ast.KeyValueExpr); ok {
				sample = indexed.Value
			}
			c.newWalk(game, sample.Pos()).message(c.pass.TypesInfo.TypeOf(sample), name)
		}
	}
}

// A walk goes through the types of one game.
type walk struct {
	*checker
	world  types.Type
	origin token.Pos // where the game uses them
	hooks  []lower.Hook
	tables []table
}

func (c *checker) newWalk(game *types.Named, at token.Pos) *walk {
	return &walk{checker: c, world: game.TypeArgs().At(0), origin: at}
}

func (w *walk) root(t types.Type, r schema.Role) place {
	at := place{path: typeName(t), pos: w.origin, role: r}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		at.path, at.pos = named.Obj().Name(), w.blame(named.Obj(), at)
	}
	return at
}

// blame returns the position of obj, unless a game's author cannot edit it.
func (w *walk) blame(obj types.Object, around place) token.Pos {
	if pkg := obj.Pkg(); pkg == nil || pkg != w.pass.Pkg && !w.lowered[pkg.Path()] {
		return around.pos
	}
	return cmp.Or(obj.Pos(), around.pos)
}

// fail reports a fault, worded as "cause: fix" like the errors of package schema.
func (w *walk) fail(at place, format string, args ...any) {
	cause, fix, _ := strings.Cut(fmt.Sprintf(format, args...), ": ")
	f := Finding{Position: w.position(at.pos), Kind: badState, Message: at.path + ": " + cause, Fix: cmp.Or(fix, "correct the tag")}
	if !w.pos(f.Position).IsValid() {
		f.Chain = []Call{{Function: w.pass.Pkg.Name(), Position: w.position(w.origin)}}
	}
	w.add(f)
}

func (w *walk) message(t types.Type, list string) {
	if types.IsInterface(t) {
		return // its type is known only when it runs
	}
	if !isNamed(t) {
		w.fail(place{path: list, pos: w.origin}, "it holds a %s: list a value of a named type, as in Shot{}", typeName(t))
		return
	}
	at := w.root(t, schema.MessageRole)
	w.whole(t, at)
	if list == "Events" {
		at.scopes = []scope{{typ: w.world}}
		w.rowHook(t, at, "VisibleTo")
		if m := method(t, "PredictedBy"); m != nil {
			at.pos = w.blame(m, at)
			w.fail(at, "PredictedBy is for rows: remove it, since a client predicts the events that it causes")
		}
	}
}

func (w *walk) profile(t types.Type) {
	if types.IsInterface(t) || t == types.Typ[types.UntypedNil] {
		return
	}
	if _, ok := t.Underlying().(*types.Struct); !ok {
		w.fail(place{path: "Profile", pos: w.origin}, "it is %s: give a struct, as in Hero{}", typeName(t))
		return
	}
	w.whole(t, w.root(t, schema.ProfileRole))
}

func isNamed(t types.Type) bool {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return true
	case *types.Basic:
		return t.Kind() != types.UntypedNil
	}
	return false
}

func method(t types.Type, name string) *types.Func {
	obj, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
	fn, _ := obj.(*types.Func)
	return fn
}

func hasShape(fn *types.Func, result types.Type, params ...func(types.Type) bool) bool {
	sig := fn.Signature()
	return sig.Results().Len() == 1 && types.Identical(sig.Results().At(0).Type(), result) &&
		slices.EqualFunc(slices.Collect(sig.Params().Variables()), params, func(p *types.Var, fits func(types.Type) bool) bool { return fits(p.Type()) })
}

func identicalTo(want types.Type) func(types.Type) bool {
	return func(t types.Type) bool { return types.Identical(t, want) }
}

// rowHook checks a method that is handed one of the place's scopes.
func (w *walk) rowHook(t types.Type, at place, name string) {
	m := method(t, name)
	if m == nil {
		return
	}
	isPlayer := func(t types.Type) bool { return lower.Named(t, lower.Sim, "Player") != nil }
	for _, s := range at.scopes {
		if hasShape(m, types.Typ[types.Bool], identicalTo(types.NewPointer(s.typ)), isPlayer) {
			w.hooks = append(w.hooks, lower.Hook{Method: m, Scope: s.fields})
			return
		}
	}
	misfit := schema.HookMisfit
	if len(at.scopes) > 1 {
		misfit = schema.InnerHookMisfit
	}
	at.pos = w.blame(m, at)
	w.fail(at, misfit, typeName(t), name, typeName(w.world))
}

// lerpHook reports whether t blends itself.
func (w *walk) lerpHook(t types.Type, at place) bool {
	obj, path, _ := types.LookupFieldOrMethod(t, true, nil, "Lerp")
	m, ok := obj.(*types.Func)
	if !ok || len(path) > 1 { // an embedded field's method is met at that field
		return false
	}
	at.pos = w.blame(m, at)
	switch {
	case !hasShape(m, t, identicalTo(t), identicalTo(types.Typ[types.Float64])):
		w.fail(at, "%s has a Lerp method of another shape: write Lerp(to %[1]s, f float64) %[1]s, or rename it", typeName(t))
	case !onlyNumbers(t):
		w.fail(at, "%s has a Lerp method but holds more than numbers: put the method on the part that blends", typeName(t))
	default:
		w.hooks = append(w.hooks, lower.Hook{Method: m})
	}
	return true
}

func onlyNumbers(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Array:
		return onlyNumbers(t.Elem())
	case *types.Struct:
		return !slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return !onlyNumbers(f.Type()) })
	case *types.Basic:
		return t.Info()&types.IsString == 0
	}
	return false
}

func typeName(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }
