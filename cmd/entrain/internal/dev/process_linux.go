package dev

import "syscall"

// serverAttributes gives the server a process group of its own, and keeps it from outliving a
// dev server that was killed.
func serverAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGINT}
}
