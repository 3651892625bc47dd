//go:build entrain_bind

package glue

// On Linux entrain_call is in bind_signals_linux.c, which calls entrainServe.

// #cgo LDFLAGS: -Wl,--wrap=sigaction -Wl,--wrap=pthread_create -Wl,--wrap=pthread_setspecific -ldl
// #include <stdint.h>
import "C"

import "unsafe"

//export entrainServe
func entrainServe(call, handle C.int32_t, in unsafe.Pointer, inSize C.int32_t, out unsafe.Pointer, outSize C.int32_t) C.int32_t {
	return serve(call, handle, in, inSize, out, outSize)
}
