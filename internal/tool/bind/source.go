package bind

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/entrain/entrain/internal/schema/flat"
	"github.com/entrain/entrain/internal/tool/bind/abi"
	"github.com/entrain/entrain/internal/tool/bind/shape"
)

// Load returns the model of a game whose rules are the package at an import path, and its variable of a name.
// config says where and how to run the go command.
func Load(config packages.Config, g shape.Game, rules, variable string) (*Model, error) {
	m := &Model{Game: g}
	m.addGroup(g.World)
	for _, message := range slices.Concat([]shape.Message{{Type: g.Input}}, g.Commands, g.Events) {
		m.addType(message.Type)
	}
	if err := m.checkEmbedding(); err != nil {
		return nil, err
	}
	source, err := m.read(config, rules)
	if err == nil {
		m.HasBot = hasBot(source.Scope(), variable)
	}
	return m, err
}

// LoadABI returns the model of package abi, which has only types and constants. It needs this module's source.
func LoadABI() (*Model, error) {
	m := new(Model)
	var b flat.Builder
	for _, value := range abi.Types {
		t, err := b.Type(reflect.TypeOf(value), flat.Origin{})
		if err != nil {
			return nil, err
		}
		m.addType(t)
	}
	_, err := m.read(packages.Config{}, reflect.TypeFor[abi.Call]().PkgPath())
	return m, err
}

// read fills in all that comes from the source, and returns the package of the rules.
func (m *Model) read(config packages.Config, rules string) (*types.Package, error) {
	paths := []string{rules}
	for _, o := range m.origins() {
		if o.Package != "" && !slices.Contains(paths, o.Package) {
			paths = append(paths, o.Package)
		}
	}
	config.Mode = packages.NeedName | packages.NeedSyntax | packages.NeedTypes | packages.NeedModule
	loaded, err := packages.Load(&config, paths...)
	if err != nil {
		return nil, fmt.Errorf("reading the rules: %w", err)
	}
	slices.SortFunc(loaded, func(a, b *packages.Package) int {
		return cmp.Compare(slices.Index(paths, a.PkgPath), slices.Index(paths, b.PkgPath))
	})
	m.docs = map[flat.Origin]string{}
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			return nil, errors.New("reading the rules: " + p.Errors[0].Error())
		}
		for _, file := range p.Syntax {
			m.readFile(p, file, p.PkgPath == rules)
		}
	}
	m.Package = loaded[0].Name
	m.shareDocs()
	return loaded[0].Types, m.nameTypes(rules)
}

func (m *Model) readFile(p *packages.Package, file *ast.File, rules bool) {
	for _, decl := range file.Decls {
		group, ok := decl.(*ast.GenDecl)
		for i := 0; ok && i < len(group.Specs); i++ {
			var shared *ast.CommentGroup // that of a group stands over its first member
			if i == 0 {
				shared = group.Doc
			}
			switch spec := group.Specs[i].(type) {
			case *ast.TypeSpec:
				o := flat.Origin{Package: p.PkgPath, Path: spec.Name.Name}
				m.docs[o] = comment(cmp.Or(spec.Doc, shared), spec.Comment)
				m.readFields(o, spec.Type, "")
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					if c, ok := p.Types.Scope().Lookup(name.Name).(*types.Const); ok && c.Exported() && p.Module != nil {
						m.addConstant(c, comment(cmp.Or(spec.Doc, shared), spec.Comment), rules)
					}
				}
			}
		}
	}
}

func comment(above, beside *ast.CommentGroup) string {
	return strings.TrimSpace(above.Text() + beside.Text())
}

// readFields notes the comments of the struct in a type, if it has one. suffix is that of a struct with no name.
func (m *Model) readFields(at flat.Origin, t ast.Expr, suffix string) {
	ast.Inspect(t, func(node ast.Node) bool {
		s, found := node.(*ast.StructType)
		if !found {
			return true
		}
		at := at
		if node != t {
			suffix = "{}"
		}
		at.Path += suffix
		for _, f := range s.Fields.List {
			for _, name := range f.Names {
				m.docs[at.Below(name.Name)] = comment(f.Doc, f.Comment)
				m.readFields(at.Below(name.Name), f.Type, "{}")
			}
		}
		return false
	})
}

// shareDocs gives the instances of generic types the comments of those.
func (m *Model) shareDocs() {
	share := func(o flat.Origin) {
		if open, end := strings.IndexByte(o.Path, '['), strings.LastIndexByte(o.Path, ']'); open >= 0 {
			m.docs[o] = m.docs[flat.Origin{Package: o.Package, Path: o.Path[:open] + o.Path[end+1:]}]
		}
	}
	for _, t := range m.Types {
		share(t.Origin)
		for _, f := range t.Fields {
			share(f.Origin)
		}
	}
	for _, g := range m.Groups {
		share(g.Origin)
		for _, member := range g.Members {
			share(member.Origin)
		}
	}
}

// addConstant adds a constant that is the rules' own or has one of the model's types, if other languages can hold it.
func (m *Model) addConstant(c *types.Const, doc string, rules bool) {
	out := Constant{Name: c.Name(), Doc: doc, Value: c.Val()}
	out.Kind = flat.Kind(types.Default(c.Type()).Underlying().String())
	if named, ok := types.Unalias(c.Type()).(*types.Named); ok {
		o := flat.Origin{Package: named.Obj().Pkg().Path(), Path: named.Obj().Name()}
		out.Type, out.Kind = m.find(o), cmp.Or(flat.Own[o], out.Kind)
	}
	if alias, ok := map[flat.Kind]flat.Kind{"byte": flat.Uint8, "rune": flat.Int32}[out.Kind]; ok {
		out.Kind = alias
	}
	fits := out.Kind.Scalar() || out.Kind == flat.String
	switch out.Kind {
	case flat.Int:
		if _, signed := constant.Int64Val(out.Value); !signed {
			_, fits = constant.Uint64Val(out.Value)
			out.Kind = flat.Uint64
		}
	case flat.Float64:
		v, _ := constant.Float64Val(out.Value)
		fits = !math.IsInf(v, 0)
	}
	if fits && (rules || out.Type != nil) {
		m.Constants = append(m.Constants, out)
	}
}

// hasBot reports whether a package has a function Bot for the game in one of its variables.
func hasBot(scope *types.Scope, variable string) bool {
	bot, isFunc := scope.Lookup("Bot").(*types.Func)
	sight, _, _ := types.LookupFieldOrMethod(scope.Lookup(variable).Type(), false, nil, "Sight") // it has the same parameters
	game, isGame := types.Unalias(scope.Lookup(variable).Type()).(*types.Named)
	if !isFunc || !isGame || sight == nil {
		return false
	}
	result := types.NewTuple(types.NewParam(token.NoPos, nil, "", game.TypeArgs().At(1)))
	return types.Identical(bot.Type(), types.NewSignatureType(nil, nil, nil, sight.Type().(*types.Signature).Params(), result, false))
}
