package lower

import (
	"go/types"
	"slices"

	"github.com/entrain/entrain/internal/tool/vet/flow"
)

// model defines a stand-in for a function whose source is not read.
func (l *lowering) model(fn *types.Func) flow.FuncRef {
	return l.define(fullName(fn), func(b *builder) {
		m := &model{builder: b, obj: fn, params: slices.Collect(fn.Signature().Params().Variables())}
		if recv := fn.Signature().Recv(); recv != nil {
			m.params = slices.Insert(m.params, 0, recv)
		}
		b.fn.Params = b.temps(len(m.params))
		m.build()
	})
}

// A model does what a function's name and signature suggest.
type model struct {
	*builder
	obj    *types.Func
	params []*types.Var

	// For a generic function, all that its arguments contain. Its callbacks get
	// these, and its results hold them.
	keys, elems flow.Reg
}

func (m *model) build() {
	args := m.fn.Params
	kind := faultOf(m.obj)
	outcome := m.derive(m.temp(), args...)
	if kind != "" {
		op := flow.Op{Code: flow.Commit, Kind: kind, Name: "calls " + fullName(m.obj)}
		if kind == flow.Clock || kind == flow.Random || kind == flow.Unportable {
			op.Dst = outcome
		}
		m.emit(op)
	}
	if i := writtenArgument(m.obj); i >= 0 && (kind == "" || kind == flow.Unportable) {
		m.write(args[i], 0)
		m.write(m.unary(flow.Unbox, args[i], ""), 0)
	}
	if m.obj.Pkg().Path() == Sim && m.sim() || m.obj.Pkg().Path() == corePath && m.core() {
		return
	}
	if m.obj.Signature().TypeParams().Len() > 0 {
		m.keys, m.elems = m.temp(), m.temp()
	}
	for i, p := range m.params {
		if i > 0 || m.obj.Signature().Recv() == nil {
			m.use(args[i], p.Type())
		}
	}
	var results []flow.Reg
	for r := range m.obj.Signature().Results().Variables() {
		result := m.result(r.Type())
		if result == 0 {
			result = outcome
		}
		results = append(results, result)
	}
	m.copy(flow.Result, m.tuple(results...))
	if hasPrefix(fullName(m.obj), resizers) {
		m.copy(flow.Result, args[0])
	}
}

// sim models the methods of package sim that hand out or keep a game's own values.
func (m *model) sim() bool {
	args := m.fn.Params
	switch localName(m.obj) {
	case "Table.Add", "Table.AddFor":
		m.store(args[0], flow.Elem, args[len(args)-1])
	case "Table.Get":
		m.copy(flow.Result, m.address(args[0], flow.Elem))
	case "Table.All", "Table.Owned":
		m.copy(flow.Result, m.iterator(0, m.address(args[0], flow.Elem)))
	case "Scratch.Get":
		m.emit(flow.Op{Code: flow.Scratch, Dst: flow.Result, A: args[0]})
	case "Tick.Commands":
		command := m.load(m.load(args[0], "Commands"), flow.Elem)
		m.copy(command, m.load(m.load(args[0], "AdminCommands"), flow.Elem))
		m.copy(flow.Result, m.iterator(0, command))
	case "Tick.Seen": // it shares the real world's static fields
		m.emit(flow.Op{Code: flow.Seen, Dst: flow.Result})
		m.emit(flow.Op{Code: flow.World, Dst: flow.Result, A: args[0]})
	default:
		return false
	}
	return true
}

// core models the functions of that package that hand out or keep rows. A core.Table is one object with its sim.Table.
func (m *model) core() bool {
	args := m.fn.Params
	switch localName(m.obj) {
	case "RowsOf": // and Rows is a slice of the same elements
		m.emit(flow.Op{Code: flow.Store, Mode: flow.Excused, A: m.address(args[0], "Rows"), B: args[0]})
		m.copy(flow.Result, args[0])
	case "Table.Add":
		m.store(args[0], flow.Elem, args[len(args)-1])
	case "Table.Get", "Table.Look":
		m.copy(flow.Result, m.address(args[0], flow.Elem))
	case "Table.All", "Table.Owned":
		m.call(args[len(args)-1], 0, m.address(args[0], flow.Elem))
	case "Table.Scan":
		m.call(args[1], 0, 0, m.address(args[0], flow.Elem))
	default:
		return false
	}
	return true
}

// use does to an argument what a function would: reads a collection, calls a
// function, or calls the methods of an interface.
func (m *model) use(arg flow.Reg, t types.Type) {
	switch u := core(t).(type) {
	case *types.Slice:
		if m.elems != 0 || isInterface(u.Elem()) {
			m.use(m.load(arg, flow.Elem), u.Elem())
		}
	case *types.Map:
		m.copy(m.keys, m.load(arg, mapKey))
		m.copy(m.elems, m.load(arg, flow.Elem))
	case *types.Signature:
		m.useFunc(arg, t, u)
	case *types.Interface:
		if !IsTypeParam(t) {
			m.useInterface(arg, u)
		}
	}
	if IsTypeParam(t) && !is[*types.Slice](t) && !is[*types.Map](t) {
		m.copy(m.elems, arg)
	}
}

func (m *model) useFunc(arg flow.Reg, t types.Type, sig *types.Signature) {
	switch arity := yields(t); {
	case runsOnce(m.obj):
		result := m.value(flow.Op{Code: flow.Call, A: arg, Mode: flow.Setup})
		m.copy(flow.Result, m.closure(m.define("(constant)", func(b *builder) {
			b.fn.Free = []flow.Reg{flow.Result}
		}), result))
	case arity > 0:
		bag := m.alloc()
		m.call(arg, m.closure(m.define("(gather)", buildGather), bag))
		if arity == 1 {
			m.copy(m.elems, m.load(bag, mapKey))
		} else {
			m.copy(m.keys, m.load(bag, mapKey))
			m.copy(m.elems, m.load(bag, flow.Elem))
		}
	default:
		m.call(arg, slices.Repeat([]flow.Reg{m.elems}, sig.Params().Len())...)
	}
}

func (m *model) useInterface(arg flow.Reg, t *types.Interface) {
	if t.Empty() && m.obj.Pkg().Path() == "fmt" {
		for _, name := range []string{"String", "Error", "Format"} {
			m.emit(flow.Op{Code: flow.Invoke, A: arg, Name: name})
		}
	}
	for method := range t.Methods() {
		op := flow.Op{Code: flow.Invoke, A: arg, Name: method.Name()}
		switch m.obj.Name() + " " + method.Name() {
		case "IsSorted Swap":
			continue
		case "Push Push": // container/heap
			op.Args = m.fn.Params[1:]
		case "Pop Pop", "Remove Pop":
			op.Dst = flow.Result
		}
		m.emit(op)
	}
}

// result makes a result of the given type.
func (m *model) result(t types.Type) flow.Reg {
	switch arity := yields(t); {
	case m.elems != 0 && arity == 1 && m.obj.Name() == "Keys":
		return m.iterator(m.keys, 0)
	case arity == 1:
		return m.iterator(m.elems, 0)
	case arity == 2:
		return m.iterator(m.keys, m.elems)
	case is[*types.Slice](t), is[*types.Map](t), is[*types.Pointer](t):
		made := m.alloc()
		if m.elems != 0 {
			m.store(made, mapKey, m.keys)
			m.store(made, flow.Elem, m.elems)
		}
		return made
	case IsTypeParam(t):
		return m.elems
	case isInterface(t) && !t.Underlying().(*types.Interface).Empty():
		return m.value(flow.Op{Code: flow.Box, A: m.alloc(), Type: m.implementation(t)})
	}
	return 0
}

// implementation stands for whatever type a library returns as an interface.
func (l *lowering) implementation(iface types.Type) flow.TypeRef {
	return l.defineType("(some) "+typeKey(iface), func(out *flow.Type) {
		for method := range iface.Underlying().(*types.Interface).Methods() {
			if method.Pkg() != nil {
				out.Methods = append(out.Methods, flow.Method{Name: method.Name(), Func: l.model(method)})
			}
		}
	})
}

const cryptoReader = "crypto/rand.Reader"

// cryptoReader returns the one library variable that is a fault to use.
func (b *builder) cryptoReader() flow.Reg {
	t := b.defineType(cryptoReader, func(out *flow.Type) {
		read := b.define(cryptoReader, func(b *builder) { b.commit(flow.Random, "reads "+cryptoReader) })
		out.Methods = []flow.Method{{Name: "Read", Func: read}}
	})
	return b.value(flow.Op{Code: flow.Box, Type: t})
}

// yields returns how many values an iterator type yields at a time, or 0.
func yields(t types.Type) int {
	switch {
	case Named(t, "iter", "Seq") != nil:
		return 1
	case Named(t, "iter", "Seq2") != nil:
		return 2
	}
	return 0
}

// iterator returns an iterator that yields the two values.
func (b *builder) iterator(first, second flow.Reg) flow.Reg {
	return b.closure(b.define("(iterator)", func(b *builder) {
		b.fn.Params, b.fn.Free = b.temps(1), b.temps(2)
		b.call(b.fn.Params[0], b.fn.Free...)
	}), first, second)
}

// buildGather builds a yield function that keeps what it is given in a map.
func buildGather(b *builder) {
	b.fn.Params, b.fn.Free = b.temps(2), b.temps(1)
	b.store(b.fn.Free[0], mapKey, b.fn.Params[0])
	b.store(b.fn.Free[0], flow.Elem, b.fn.Params[1])
}
