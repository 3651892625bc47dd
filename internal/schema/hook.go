package schema

import (
	"reflect"
	"unsafe"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/sim"
)

// A Hook calls a VisibleTo or PredictedBy method on a pointer.
type Hook func(self any, w *World, p core.Player) bool

// What can be wrong with a hook, as formats. Package vet reports the same faults in source code.
const (
	HookMisfit = "%s has a %s method of another shape: write %[2]s(w *%s, p sim.Player) bool, or rename it"
	// InnerHookMisfit is for a row whose table lies in a struct of the world.
	InnerHookMisfit = HookMisfit + "; w may also point to a struct that the table lies in"
)

// findHooks returns a type's hooks, and refuses methods that only look like them.
// A hook is handed the world, or one of the structs in it that come after it in scopes.
func (b *builder) findHooks(t reflect.Type, path string, scopes []site) (visible, predicted Hook) {
	bind := func(m reflect.Method, found bool) Hook {
		if !found {
			return nil
		}
		f, misfit := m.Type, HookMisfit
		if f.NumIn() == 3 && f.In(2) == reflect.TypeFor[sim.Player]() && f.NumOut() == 1 && f.Out(0) == reflect.TypeFor[bool]() {
			for _, scope := range scopes {
				if f.In(1) == reflect.PointerTo(scope.typ) {
					return bindHook(m.Func, scope.offset)
				}
			}
		}
		if len(scopes) > 1 {
			misfit = InnerHookMisfit
		}
		b.fail(path, misfit, t, m.Name, b.plan.world.Name())
		return nil
	}
	// The names are constants so that the linker can drop all other unused methods.
	pointer := reflect.PointerTo(t)
	return bind(pointer.MethodByName("VisibleTo")), bind(pointer.MethodByName("PredictedBy"))
}

// bindHook returns a way to call a method, without reflection, with the struct at an offset in the world.
func bindHook(method reflect.Value, offset uintptr) Hook {
	var call func(self, scope unsafe.Pointer, p core.Player) bool
	reflect.NewAt(method.Type(), unsafe.Pointer(&call)).Elem().Set(method)
	return func(self any, w *World, p core.Player) bool {
		// An interface that holds a pointer has it as its second word.
		return call((*[2]unsafe.Pointer)(unsafe.Pointer(&self))[1], w.ref.add(offset).p, p)
	}
}
