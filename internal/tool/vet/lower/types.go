package lower

import (
	"go/types"
	"slices"
)

// Module is Entrain's import path, and Sim that of the package that rules import.
const (
	Module = "github.com/entrain/entrain"
	Sim    = Module + "/sim"
)

// corePath is that of the package through which Entrain's own libraries of rules reach tables.
const corePath = Module + "/internal/core"

// Named returns t as the named type, or an instance of it, or else nil.
func Named(t types.Type, path, name string) *types.Named {
	n, ok := types.Unalias(t).(*types.Named)
	if ok && n.Obj().Name() == name && n.Obj().Pkg() != nil && n.Obj().Pkg().Path() == path {
		return n
	}
	return nil
}

// localName returns a function's name within its package, such as "Time.Add".
func localName(fn *types.Func) string {
	if recv := fn.Signature().Recv(); recv != nil {
		if n, ok := types.Unalias(pointee(recv.Type())).(*types.Named); ok {
			return n.Obj().Name() + "." + fn.Name()
		}
	}
	return fn.Name()
}

func fullName(fn *types.Func) string {
	if fn.Pkg() == nil {
		return localName(fn)
	}
	return fn.Pkg().Path() + "." + localName(fn)
}

// typeKey names a type alike in every package.
func typeKey(t types.Type) string {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		return "*" + typeKey(p.Elem())
	}
	return types.TypeString(types.Unalias(t), nil)
}

// pointee returns what t points to, or t if it is no pointer.
func pointee(t types.Type) types.Type {
	if p, ok := core(t).(*types.Pointer); ok {
		return p.Elem()
	}
	return t
}

// terms returns the underlying types that t may have: several, for a type parameter.
func terms(t types.Type) []types.Type {
	var all []types.Type
	switch u := t.Underlying().(type) {
	case *types.Interface:
		for embedded := range u.EmbeddedTypes() {
			all = append(all, terms(embedded)...)
		}
	case *types.Union:
		for term := range u.Terms() {
			all = append(all, terms(term.Type())...)
		}
	default:
		all = append(all, u)
	}
	return all
}

// core returns the underlying type of t, or of the types that a type parameter allows.
func core(t types.Type) types.Type {
	if IsTypeParam(t) {
		if all := terms(t); len(all) > 0 {
			return all[0]
		}
	}
	return t.Underlying()
}

// IsTypeParam reports whether t is a type parameter, or an alias of one.
func IsTypeParam(t types.Type) bool {
	_, ok := types.Unalias(t).(*types.TypeParam)
	return ok
}

func isInterface(t types.Type) bool { return types.IsInterface(t) && !IsTypeParam(t) }

func is[T types.Type](t types.Type) bool {
	_, ok := core(t).(T)
	return ok
}

// mayBe reports whether t is, or allows, a basic type with the given property.
func mayBe(t types.Type, info types.BasicInfo) bool {
	return slices.ContainsFunc(terms(t), func(u types.Type) bool {
		b, ok := u.(*types.Basic)
		return ok && b.Info()&info != 0
	})
}

func isFloat(t types.Type) bool { return mayBe(t, types.IsFloat) }

// isGeneric reports whether t is built on a type parameter in one of the usual ways.
func isGeneric(t types.Type) bool {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return slices.ContainsFunc(slices.Collect(t.TypeArgs().Types()), isGeneric)
	case interface{ Elem() types.Type }:
		return isGeneric(t.Elem())
	}
	return IsTypeParam(t)
}
