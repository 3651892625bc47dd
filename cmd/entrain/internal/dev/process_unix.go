//go:build unix && !linux

package dev

import "syscall"

// serverAttributes gives the server a process group of its own.
func serverAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
