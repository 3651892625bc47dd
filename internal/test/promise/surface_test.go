package promise

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

// A surface is what some packages export, as lines that each stay true for as long
// as code that relies on them compiles and means the same.
type surface struct {
	lines  []string
	faults []string // what should not be promised

	pkg *types.Package // the one being listed
}

func (s *surface) add(format string, args ...any) {
	path := strings.TrimPrefix(s.pkg.Path(), owner)
	s.lines = append(s.lines, path+": "+fmt.Sprintf(format, args...))
}

func (s *surface) list(pkg *types.Package) {
	s.pkg = pkg
	s.add("package %s", pkg.Name())
	for _, name := range pkg.Scope().Names() {
		obj := pkg.Scope().Lookup(name)
		if !obj.Exported() {
			continue
		}
		switch obj := obj.(type) {
		case *types.Const:
			s.add("const %s %s = %s", name, s.text(obj.Type()), obj.Val().ExactString())
		case *types.Var:
			s.add("var %s %s", name, s.text(obj.Type()))
		case *types.Func:
			s.add("func %s%s", name, s.signature(obj.Signature()))
		case *types.TypeName:
			s.listType(obj)
		}
	}
}

func (s *surface) listType(obj *types.TypeName) {
	named, ok := obj.Type().(*types.Named)
	if !ok {
		s.add("type %s = %s", obj.Name(), s.text(types.Unalias(obj.Type())))
		return
	}
	head := obj.Name() + s.typeParams(named.TypeParams())
	if u, ok := named.Underlying().(*types.Struct); ok {
		s.add("type %s struct", head)
		s.listFields(named, u)
	} else {
		s.add("type %s %s", head, s.text(named.Underlying()))
	}
	onValue := types.NewMethodSet(named)
	for m := range types.NewMethodSet(types.NewPointer(named)).Methods() {
		if f, receiver := m.Obj(), obj.Name(); f.Exported() {
			if onValue.Lookup(nil, f.Name()) == nil {
				receiver = "*" + receiver
			}
			s.add("type %s, method (%s) %s%s", obj.Name(), receiver, f.Name(), s.signature(m.Type().(*types.Signature)))
		}
	}
}

func (s *surface) listFields(named *types.Named, u *types.Struct) {
	name := named.Obj().Name()
	var exported []string
	for f := range u.Fields() {
		if !f.Exported() {
			continue
		}
		exported = append(exported, f.Name())
		kind := "field"
		if f.Embedded() {
			kind = "embedded"
		}
		s.add("type %s, %s %s %s", name, kind, f.Name(), s.text(f.Type()))
	}
	unkeyed, compares := len(exported) == u.NumFields(), types.Comparable(named) && len(exported) > 0
	if unkeyed {
		s.add("type %s, unkeyed {%s}", name, strings.Join(exported, ", "))
	}
	if compares {
		s.add("type %s, comparable", name)
	}
	grows := slices.ContainsFunc([]string{"Config", "Stats", "Info"}, func(end string) bool { return strings.HasSuffix(name, end) })
	if grows && (unkeyed || compares) {
		s.faults = append(s.faults, fmt.Sprintf("%s.%s could not gain a field: start it with _ [0]func()", s.pkg.Name(), name))
	}
}

// text writes a type without the names of parameters, which are free to change.
// An interface is written whole, so that one that grows is another.
func (s *surface) text(t types.Type) string {
	switch t := t.(type) {
	case *types.Signature:
		return "func" + s.signature(t)
	case *types.Interface:
		if !t.IsMethodSet() {
			break
		}
		var methods []string
		for m := range t.Methods() {
			methods = append(methods, m.Name()+s.signature(m.Signature()))
		}
		return "interface{" + strings.Join(methods, "; ") + "}"
	}
	return types.TypeString(t, s.qualify)
}

func (s *surface) qualify(p *types.Package) string {
	first, _, _ := strings.Cut(p.Path(), "/")
	switch {
	case p == s.pkg:
		return ""
	case strings.Contains(first, ".") && !isPromised(p.Path()):
		s.faults = append(s.faults, fmt.Sprintf("package %s shows a type of %s", s.pkg.Name(), p.Path()))
	}
	return p.Name()
}

func (s *surface) signature(sig *types.Signature) string {
	params, results := s.tuple(sig.Params()), s.tuple(sig.Results())
	if last := len(params) - 1; sig.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	text := s.typeParams(sig.TypeParams()) + "(" + strings.Join(params, ", ") + ")"
	switch len(results) {
	case 0:
		return text
	case 1:
		return text + " " + results[0]
	}
	return text + " (" + strings.Join(results, ", ") + ")"
}

func (s *surface) tuple(t *types.Tuple) (texts []string) {
	for v := range t.Variables() {
		texts = append(texts, s.text(v.Type()))
	}
	return texts
}

func (s *surface) typeParams(list *types.TypeParamList) string {
	var params []string
	for p := range list.TypeParams() {
		params = append(params, p.String()+" "+s.text(p.Constraint()))
	}
	if params == nil {
		return ""
	}
	return "[" + strings.Join(params, ", ") + "]"
}
