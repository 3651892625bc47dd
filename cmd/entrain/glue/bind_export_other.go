//go:build entrain_bind && !wasm && !linux

package glue

// #include <stdint.h>
import "C"

import "unsafe"

//export entrain_call
func entrain_call(call, handle C.int32_t, in unsafe.Pointer, inSize C.int32_t, out unsafe.Pointer, outSize C.int32_t) C.int32_t {
	return serve(call, handle, in, inSize, out, outSize)
}
