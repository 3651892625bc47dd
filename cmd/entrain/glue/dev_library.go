//go:build entrain_bind && entrain_dev && js

package glue

import "syscall/js"

// ServePage hands the library's calls to the page's script, and never returns. They are functions of
// package js, since here the goroutines that an export starts would not run.
func ServePage() {
	buffer := js.FuncOf(func(_ js.Value, args []js.Value) any { return entrainBuffer(int32(args[0].Int())) })
	call := js.FuncOf(func(_ js.Value, args []js.Value) any {
		arg := func(i int) int32 { return int32(args[i].Int()) }
		return entrainCall(arg(0), arg(1), uint32(arg(2)), arg(3), uint32(arg(4)), arg(5))
	})
	page.Call("serve", buffer, call)
	select {}
}
