// Package lower turns a type-checked package into the form that package flow solves.
//
// Source is lowered by way of SSA. Functions of the standard library and of
// Entrain itself are not read: each gets a small model instead.
package lower

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/entrain/entrain/internal/tool/vet/flow"
)

// Source is a package to lower.
type Source struct {
	Fset  *token.FileSet
	Files []*ast.File
	Pkg   *types.Package
	Info  *types.Info

	// Lowered reports whether another package has been lowered, and so needs no models.
	Lowered func(path string) bool
	// Allowed reports whether a line is excused.
	Allowed func(token.Pos) bool
	// Ignored reports whether a position is in code that makes no game that counts.
	Ignored func(token.Pos) bool
	// Hooks is called wherever a game is given its Step, with the game's type. It
	// returns the methods of the game's types that the engine calls.
	Hooks func(game *types.Named, at token.Pos) []Hook
	// Library says that every exported function is a rule, though the package makes no game.
	Library bool
}

// A Hook is a method of a game's type that the engine calls.
type Hook struct {
	Method *types.Func
	// Scope is the fields that lead from the world to the struct that a VisibleTo or PredictedBy is handed.
	Scope []string
}

type lowering struct {
	Source
	prog   *ssa.Program
	out    *flow.Package
	sorted map[token.Pos]bool // loops and calls over maps whose order cannot matter
	funcs  map[string]bool
	types  map[string]bool
	queue  []func()

	tracked map[types.Type]bool
}

// Package lowers a package.
func Package(src Source) *flow.Package {
	// Only debug information shows a conversion between identical float types.
	prog := ssa.NewProgram(src.Fset, ssa.GlobalDebug)
	for _, imported := range src.Pkg.Imports() {
		prog.CreatePackage(imported, nil, nil, true)
	}
	pkg := prog.CreatePackage(src.Pkg, src.Files, src.Info, false)
	pkg.Build()

	l := &lowering{
		Source: src, prog: prog, out: &flow.Package{Path: src.Pkg.Path()}, sorted: sortedUses(src.Files, src.Info),
		funcs: map[string]bool{}, types: map[string]bool{}, tracked: map[types.Type]bool{},
	}
	l.out.Init = l.funcRef(pkg.Func("init")).ID
	var exported []*types.Func
	for _, file := range src.Files {
		for _, decl := range file.Decls {
			if d, ok := decl.(*ast.FuncDecl); ok && d.Name.Name != "_" && (d.Name.Name != "init" || d.Recv != nil) && !src.Ignored(d.Pos()) {
				fn := src.Info.Defs[d.Name].(*types.Func)
				l.out.Entries = append(l.out.Entries, l.funcRef(prog.FuncValue(fn)).ID)
				if fn.Exported() {
					exported = append(exported, fn)
				}
			}
		}
	}
	if src.Library {
		l.out.Entries = append(l.out.Entries, l.callAll(exported).ID)
	}
	for i := 0; i < len(l.queue); i++ {
		l.queue[i]()
	}
	return l.out
}

// define adds a function to the package, once. Its body is built later.
func (l *lowering) define(id string, build func(*builder)) flow.FuncRef {
	if !l.funcs[id] {
		l.funcs[id] = true
		fn := &flow.Func{ID: id, Regs: flow.Result, Thin: true}
		l.out.Funcs = append(l.out.Funcs, fn)
		l.queue = append(l.queue, func() { build(&builder{lowering: l, fn: fn, addresses: map[member]flow.Reg{}}) })
	}
	return flow.FuncRef{ID: id}
}

// funcRef refers to a function, and sees to it that it is lowered or modelled.
func (l *lowering) funcRef(fn *ssa.Function) flow.FuncRef {
	var typeArgs []flow.TypeRef
	if origin := fn.Origin(); origin != nil {
		for _, t := range fn.TypeArgs() {
			typeArgs = append(typeArgs, l.typeRef(t))
		}
		fn = origin
	}
	obj, _ := fn.Object().(*types.Func)
	declared := obj != nil && (fn.Synthetic == "" || fn.Blocks == nil)
	ref := flow.FuncRef{ID: fn.String(), TypeArgs: typeArgs, Nested: !declared}
	if declared && obj.Name() != "init" {
		ref.ID = fullName(obj)
	}
	switch {
	case fn.Blocks != nil:
		l.define(ref.ID, func(b *builder) { lowerBody(b, fn) })
	case declared && obj.Pkg() != nil && obj.Pkg() != l.Pkg && !l.Lowered(obj.Pkg().Path()):
		l.model(obj)
	}
	return ref
}

// typeRef refers to a type, and records its methods.
func (l *lowering) typeRef(t types.Type) flow.TypeRef {
	t = types.Unalias(t)
	if p, ok := t.(*types.TypeParam); ok {
		return flow.TypeRef{Param: p.Index() + 1}
	}
	return l.defineType(typeKey(t), func(out *flow.Type) {
		out.Float, out.Interface = isFloat(t), types.IsInterface(t)
		if out.Interface {
			return
		}
		for sel := range l.prog.MethodSets.MethodSet(t).Methods() {
			fn := l.prog.MethodValue(sel)
			if fn == nil { // t is generic
				fn = l.prog.FuncValue(sel.Obj().(*types.Func).Origin())
			}
			if fn != nil {
				out.Methods = append(out.Methods, flow.Method{Name: sel.Obj().Name(), Func: l.funcRef(fn)})
			}
		}
	})
}

func (l *lowering) defineType(key string, build func(*flow.Type)) flow.TypeRef {
	if !l.types[key] {
		l.types[key] = true
		t := &flow.Type{Key: key}
		l.out.Types = append(l.out.Types, t)
		build(t)
	}
	return flow.TypeRef{Key: key}
}

// tracks reports whether values of a type can hold anything that the solver follows.
func (l *lowering) tracks(t types.Type) bool {
	tracked, ok := l.tracked[t]
	if ok {
		return tracked
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		tracked = u.Info()&types.IsNumeric != 0 || u.Kind() == types.UnsafePointer
	case *types.Array:
		tracked = l.tracks(u.Elem())
	case *types.Struct:
		for f := range u.Fields() {
			tracked = tracked || l.tracks(f.Type())
		}
	case *types.Tuple:
		for v := range u.Variables() {
			tracked = tracked || l.tracks(v.Type())
		}
	default:
		tracked = true
	}
	l.tracked[t] = tracked
	return tracked
}
