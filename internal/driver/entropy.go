//go:build !wasm

package driver

import "crypto/rand"

func entropy(b []byte) { _, _ = rand.Read(b) } // it never fails
