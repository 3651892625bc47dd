package dev

import "syscall"

// dieWithParent keeps a server from outliving a dev server that was killed.
func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGINT} }
