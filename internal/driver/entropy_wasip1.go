package driver

import "syscall"

// entropy fills b from the source that crypto/rand uses here, which is too large to import.
func entropy(b []byte) {
	if err := syscall.RandomGet(b); err != nil {
		panic(err)
	}
}
